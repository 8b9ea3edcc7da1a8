// trilife-model-check runs a third-party decoder on a model once, and discards the result. It is a separate
// process because corrupt input can make the decoder crash, hang or exhaust memory. See
// workload/import/trial_read.h.
#include <draco/compression/decode.h>
#include <sys/resource.h>
#include <unistd.h>

#include <assimp/Importer.hpp>

#include <fstream>
#include <new>
#include <span>

#include "driver/compiler/frontend/message_socket.h"
#include "workload/import/assimp_io_system.h"
#include "workload/import/trial_read.h"

namespace trilife {
namespace {

/// Sets a soft limit, unless the inherited one is lower.
void lower_resource_limit(int resource, rlim_t value) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, value);
    setrlimit(resource, &limit);
}

/// Limits memory and CPU time. The slowest formats decode at 4 MiB per second, and the most compressed ones
/// expand by a factor of 100.
void set_resource_limits(std::uint64_t input_byte_count) {
    std::size_t mapped_page_count = 0;  // The sanitizers map terabytes before main.
    std::ifstream("/proc/self/statm") >> mapped_page_count;
    lower_resource_limit(RLIMIT_AS, mapped_page_count * getpagesize() + (512 << 20) + 400 * input_byte_count);
    lower_resource_limit(RLIMIT_CPU, 1 + (input_byte_count >> 17));
    lower_resource_limit(RLIMIT_CORE, 0);
    std::set_new_handler([] { _exit(trial_out_of_memory_status); });
}

void run_decoder(std::string_view library_name, std::span<const std::string> arguments) {
    if (library_name == "Assimp") {
        Assimp::Importer importer;
        importer.SetIOHandler(new RegularFileIoSystem);
        importer.ReadFile(arguments[0], static_cast<unsigned>(std::stoul(arguments[1])));
        return;
    }
    for (const std::string& stream : arguments) {
        draco::DecoderBuffer buffer;
        buffer.Init(stream.data(), stream.size());
        draco::Decoder().DecodeMeshFromBuffer(&buffer);
    }
}

}  // namespace
}  // namespace trilife

int main() {
    using namespace trilife;
    const std::optional<compiler::Message> request = compiler::receive_message(STDIN_FILENO);
    if (!request || request->size() < 2) return 1;
    set_resource_limits(std::stoull((*request)[1]));
    run_decoder(request->front(), std::span(*request).subspan(2));
    compiler::send_message(STDIN_FILENO, {});
    _exit(0);
}

// trilife-glslang compiles GLSL and HLSL to SPIR-V, and validates SPIR-V, for the compiler library. It is a
// separate process because some input crashes glslang. See frontend/glslang_protocol.h for its interface.
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "driver/compiler/frontend/glslang_protocol.h"
#include "driver/compiler/glslang/parser.h"
#include "driver/compiler/glslang/resource_limits.h"
#include "driver/compiler/glslang/spirv_import.h"
#include "driver/compiler/glslang/validation.h"

namespace trilife::compiler {
namespace {

/// glslang recurses once for each level of nesting. A fixed size makes that independent of `ulimit -s`.
constexpr std::size_t stack_bytes = 32 << 20;

Message compile_request(const CompileRequest& request) try {
    const ShaderSource& source = request.source;
    const ResourceLimits limits(source);
    std::vector<std::string> warnings;
    std::vector<std::uint32_t> words;
    if (source.language == ShaderLanguage::Spirv) {
        words = import_module(source);
        validate_module(words, source);
    } else {
        words = parse_with_glslang(source, request.stage, warnings);
    }
    specialize_module(words, source);
    Message response{GlslangResponse::module, words_to_bytes(words)};
    response.insert(response.end(), warnings.begin(), warnings.end());
    return response;
} catch (const InputError& error) {
    return {GlslangResponse::error, error.what()};
}

void* serve_requests(void* /*argument*/) {
    while (const std::optional<Message> request = receive_message(STDIN_FILENO))
        send_message(STDIN_FILENO, compile_request(CompileRequest::decode(*request)));
    _exit(0);
}

}  // namespace
}  // namespace trilife::compiler

int main() {
    const rlimit no_core_dump{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    mallopt(M_ARENA_MAX, 1);  // Only the server thread allocates, and the main arena grows faster.

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, trilife::compiler::stack_bytes);
    pthread_t server;
    if (pthread_create(&server, &attributes, trilife::compiler::serve_requests, nullptr) != 0) return 1;

    // The process ends as soon as the client closes the socket or is killed, even during a compilation.
    pollfd socket{.fd = STDIN_FILENO, .events = POLLRDHUP};
    TEMP_FAILURE_RETRY(poll(&socket, 1, -1));
    _exit(0);
}

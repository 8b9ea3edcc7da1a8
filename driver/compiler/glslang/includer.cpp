#include "driver/compiler/glslang/includer.h"

#include <fmt/format.h>
#include <unistd.h>

#include "driver/compiler/frontend/glslang_protocol.h"
#include "driver/compiler/glslang/resource_limits.h"

namespace trilife::compiler {
namespace {

constexpr std::size_t max_depth = 32;
/// Both limits count a file again each time that it is included.
constexpr std::size_t max_include_count = 1 << 16, max_scanned_bytes = 64 << 20;

}  // namespace

ClientIncluder::IncludeResult* ClientIncluder::includeLocal(const char* name, const char* includer,
                                                            std::size_t depth) {
    is_too_deep_ = is_too_deep_ || depth > max_depth;  // glslang continues after an error.
    if (is_too_deep_) {
        static const Message response{
            "", fmt::format("#include nesting exceeds the maximum depth of {}", max_depth)};
        return create_result(response);
    }
    const auto [entry, is_new] =
        responses_.try_emplace({GlslangResponse::include, name, depth <= 1 ? main_path_ : includer});
    if (is_new) {
        send_message(STDIN_FILENO, entry->first);
        std::optional<Message> response = receive_message(STDIN_FILENO);
        if (!response) _exit(0);
        entry->second = std::move(*response);
        raise_memory_limit(entry->second[1].size());
    }
    scanned_bytes_ += entry->second[1].size();
    if (results_.size() >= max_include_count || scanned_bytes_ > max_scanned_bytes)
        abort_compilation(
            0, fmt::format("a shader can process at most {} #include directives, of {} MiB in total",
                           max_include_count, max_scanned_bytes >> 20));
    return create_result(entry->second);
}

ClientIncluder::IncludeResult* ClientIncluder::create_result(const Message& response) {
    return &results_.emplace_back(response[0], response[1].data(), response[1].size(), nullptr);
}

}  // namespace trilife::compiler

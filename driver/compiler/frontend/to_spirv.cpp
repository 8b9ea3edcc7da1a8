#include "driver/compiler/frontend/to_spirv.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <mutex>

#include "base/input_files.h"
#include "base/text.h"
#include "driver/compiler/frontend/glslang_protocol.h"
#include "driver/compiler/frontend/helper_process.h"

namespace trilife::compiler {
namespace {

/// Reads the files that one shader includes.
class IncludeResolver {
public:
    explicit IncludeResolver(const ShaderSource& source) : source_(source) {}

    /// Returns the reply to a GlslangResponse::include. The directory of `includer` is searched first.
    Message read_include(std::string name, const std::filesystem::path& includer) try {
        std::ranges::replace(name, '\\', '/');
        const std::filesystem::path local_path = resolve_input_path(includer.parent_path(), name);
        if (is_regular_file(local_path)) return read_source(local_path);
        for (const std::filesystem::path& directory : source_.include_directories)
            if (const auto path = resolve_input_path(directory, name); is_regular_file(path))
                return read_source(path);
        return {"",
                fmt::format("there is no file {}{}", local_path.string(),
                            source_.include_directories.empty() ? "" : ", nor one in an include directory")};
    } catch (const InputError& error) {
        return {"", error.what()};
    } catch (const std::filesystem::filesystem_error& error) {
        return {"", error.code().message()};
    }

private:
    Message read_source(const std::filesystem::path& path) {
        const auto [file, is_new] = texts_.try_emplace(canonical(path));
        if (is_new) {
            file->second = strip_bom(read_file(path, ShaderSource::max_bytes));
            byte_count_ += file->second.size();
        }
        if (byte_count_ > ShaderSource::max_bytes)
            return {"", fmt::format("included files can have at most {} bytes", ShaderSource::max_bytes)};
        return {path.string(), file->second};
    }

    const ShaderSource& source_;
    std::map<std::filesystem::path, std::string> texts_;
    std::size_t byte_count_ = 0;
};

std::string describe_termination(int wait_status, ShaderLanguage language) {
    const bool is_timeout = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGPROF;
    if (language == ShaderLanguage::Spirv)
        return fmt::format("invalid SPIR-V: SPIRV-Tools, the validator, {} on this module",
                           is_timeout ? "timed out" : "failed");
    if (is_timeout) return "glslang, the parser, timed out on this shader";
    return "glslang, the parser, failed on this shader; look for very deep nesting, a rare intrinsic or a "
           "misused sampler";
}

/// All shaders share one helper process, which caches glslang's built-in symbol tables.
struct SharedParser {
    std::mutex mutex;
    HelperProcess process{"trilife-glslang"};
};

SharedParser& get_shared_parser() {
    static SharedParser parser;
    return parser;
}

}  // namespace

void start_parser() {
    auto& [mutex, process] = get_shared_parser();
    const std::lock_guard lock(mutex);
    process.start();
}

std::vector<std::uint32_t> to_spirv(const ShaderSource& source, Stage stage,
                                    std::vector<std::string>& warnings) {
    if (source.text.size() > ShaderSource::max_bytes)
        throw InputError(source.get_origin(0),
                         fmt::format("a shader can have at most {} bytes", ShaderSource::max_bytes));
    auto& [mutex, process] = get_shared_parser();
    const std::lock_guard lock(mutex);
    process.start();
    IncludeResolver includes(source);
    std::optional<Message> response = process.exchange_messages(CompileRequest{source, stage}.encode());
    try {
        while (response && response->at(0) == GlslangResponse::include)
            response = process.exchange_messages(includes.read_include(response->at(1), response->at(2)));
    } catch (...) {
        process.stop();  // The helper is still waiting for the included file.
        throw;
    }
    if (!response)
        throw InputError(source.get_origin(0), describe_termination(process.stop(), source.language));
    if (response->at(0) == GlslangResponse::fatal_error) process.stop();
    if (response->at(0) != GlslangResponse::module) throw InputError(response->at(1));
    warnings.insert(warnings.end(), response->begin() + 2, response->end());
    return bytes_to_words(response->at(1));
}

}  // namespace trilife::compiler

#include "driver/compiler/glslang/resource_limits.h"

#include <fmt/format.h>
#include <glslang/MachineIndependent/ParseHelper.h>
#include <malloc.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "driver/compiler/frontend/glslang_protocol.h"

namespace trilife::compiler {
namespace {

constexpr std::ptrdiff_t base_memory_limit = 768 << 20, memory_per_source_byte = 512;
constexpr std::size_t max_macro_token_count = 1 << 22;
constexpr int max_struct_member_count = 1 << 16, max_struct_depth = 64;
/// The watchdog only terminates an infinite loop in glslang. Its timeout far exceeds the compile time of any
/// shader within the other limits.
constexpr time_t watchdog_cpu_seconds = 600;

const ShaderSource* current_source = nullptr;
std::ptrdiff_t allocated_bytes = 0, max_allocated_bytes = 0;
std::size_t macro_token_count = 0;

void set_watchdog(time_t cpu_seconds) {
    const itimerval timer{.it_value = {.tv_sec = cpu_seconds}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void* allocate_memory(std::size_t size) {
    if (current_source != nullptr && std::cmp_greater(size, max_allocated_bytes - allocated_bytes)) {
        allocated_bytes = 0;  // Formatting the message allocates too.
        abort_compilation(0, fmt::format("the shader is too large once its macros, types and constants are "
                                         "expanded; the parser's memory limit is {} MiB",
                                         max_allocated_bytes >> 20));
    }
    void* memory = std::malloc(size);
    if (memory == nullptr && current_source != nullptr)
        abort_compilation(0, "the host ran out of memory while parsing this shader");
    if (memory == nullptr) throw std::bad_alloc();
    allocated_bytes += static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
    return memory;
}

void free_memory(void* memory) {
    allocated_bytes -= static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
    std::free(memory);
}

/// Adds the members of `type`, and of the structs nested in it, to `member_count`. Returns false at a limit.
bool count_members(const glslang::TType& type, int depth, int& member_count) {
    if (!type.isStruct()) return true;
    return depth < max_struct_depth &&
           std::ranges::all_of(*type.getStruct(), [&](const glslang::TTypeLoc& member) {
               return ++member_count <= max_struct_member_count &&
                      count_members(*member.type, depth + 1, member_count);
           });
}

}  // namespace

ResourceLimits::ResourceLimits(const ShaderSource& source) {
    allocated_bytes = 0;
    max_allocated_bytes = base_memory_limit;
    raise_memory_limit(source.text.size());
    macro_token_count = 0;
    current_source = &source;
    set_watchdog(watchdog_cpu_seconds);
}

ResourceLimits::~ResourceLimits() {
    current_source = nullptr;
    set_watchdog(0);
}

void raise_memory_limit(std::size_t source_bytes) {
    max_allocated_bytes += memory_per_source_byte * static_cast<std::ptrdiff_t>(source_bytes);
}

void abort_compilation(int line, const std::string& cause) {
    const ShaderSource& source = *std::exchange(current_source, nullptr);
    send_message(STDIN_FILENO,
                 {GlslangResponse::fatal_error, InputError(source.get_origin(line), cause).what()});
    _exit(0);
}

void check_struct_size(const glslang::TSourceLoc& location, const glslang::TType& type) {
    if (int member_count = 0; !count_members(type, 0, member_count))
        abort_compilation(location.name == nullptr || location.name->empty() ? location.line : 0,
                          fmt::format("a struct can have a nesting depth of at most {}, and at most {} "
                                      "members including nested ones",
                                      max_struct_depth, max_struct_member_count));
}

// The preprocessor reads each token of a macro's body or argument through TokenStream::getToken.
int get_macro_token(void* stream, glslang::TParseContextBase& parser,
                    void* token) asm("__real_" GET_MACRO_TOKEN);
int wrap_get_macro_token(void* stream, glslang::TParseContextBase& parser,
                         void* token) asm("__wrap_" GET_MACRO_TOKEN);

int wrap_get_macro_token(void* stream, glslang::TParseContextBase& parser, void* token) {
    if (++macro_token_count > max_macro_token_count)
        abort_compilation(0, fmt::format("the shader is too large once its macros are expanded; they may "
                                         "produce at most {} tokens",
                                         max_macro_token_count));
    return get_macro_token(stream, parser, token);
}

void check_glsl_struct(void* parser, const glslang::TSourceLoc& location,
                       const glslang::TType& type) asm("__real_" CHECK_GLSL_STRUCT);
void wrap_check_glsl_struct(void* parser, const glslang::TSourceLoc& location,
                            const glslang::TType& type) asm("__wrap_" CHECK_GLSL_STRUCT);

void wrap_check_glsl_struct(void* parser, const glslang::TSourceLoc& location, const glslang::TType& type) {
    check_struct_size(location, type);
    check_glsl_struct(parser, location, type);
}

}  // namespace trilife::compiler

// These replace the global allocation functions, so that the memory limit covers glslang and SPIRV-Tools.
void* operator new(std::size_t size) {
    return trilife::compiler::allocate_memory(size);
}
void* operator new[](std::size_t size) {
    return trilife::compiler::allocate_memory(size);
}
// A sanitizer supplies its own version of any form that is not replaced, and std::stable_sort uses this one.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return trilife::compiler::allocate_memory(size);
}
void operator delete(void* memory) noexcept {
    trilife::compiler::free_memory(memory);
}
void operator delete[](void* memory) noexcept {
    trilife::compiler::free_memory(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
    trilife::compiler::free_memory(memory);
}
void operator delete[](void* memory, std::size_t /*size*/) noexcept {
    trilife::compiler::free_memory(memory);
}

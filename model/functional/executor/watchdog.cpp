#include "model/functional/executor/watchdog.h"

#include <fmt/format.h>

#include "model/hw/isa/disassembler.h"
#include "model/hw/isa/shader_error.h"

namespace trilife {
namespace {

[[noreturn]] void throw_shader_error(const WarpState& warp, Stage stage, std::string_view diagnosis,
                                     std::string_view detail, std::optional<std::uint32_t> barrier_index) {
    const LoadedProgram& program = warp.context->get_program(stage);
    const std::uint32_t pc = warp.pc - (warp.is_done() || warp.pause != WarpState::Pause::Instruction);
    ShaderError error(fmt::format("{} {}: the {} shader {}: warp {} of SM {} is at instruction {} ({}){}",
                                  stage == Stage::Compute ? "dispatch" : "draw", warp.context->ordinal,
                                  get_stage_name(stage), diagnosis, warp.location.warp, warp.location.sm, pc,
                                  disassemble(program.code[pc], program.header), detail),
                      program.address, pc);
    if (barrier_index != pc) error.barrier_index = barrier_index;
    throw ShaderError(error);
}

}  // namespace

void throw_watchdog_timeout(const WarpState& warp, Stage stage, const std::string& key, std::int64_t limit,
                            std::optional<std::uint32_t> barrier_index) {
    throw_shader_error(warp, stage, "may not terminate",
                       fmt::format(" after more than {} = {} instructions and reads", key, limit),
                       barrier_index);
}

void throw_endless_spin(const WarpState& warp, Stage stage, std::optional<std::uint32_t> barrier_index) {
    throw_shader_error(
        warp, stage, "does not terminate",
        " in an endless loop or spin lock: its state repeats, and no other warp makes progress",
        barrier_index);
}

void throw_divergent_barrier(const WarpState& warp, std::uint32_t barrier_index) {
    throw_shader_error(
        warp, Stage::Compute, "has a barrier that can never complete",
        fmt::format(", but other warps of its workgroup wait at instruction {}", barrier_index),
        barrier_index);
}

}  // namespace trilife

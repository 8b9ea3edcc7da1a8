#include "model/sm/sm_config.h"

#include <fmt/format.h>

#include <bit>

#include "model/hw/isa/instruction.h"
#include "model/hw/isa/shader_header.h"

namespace trilife {

PipeConfig::PipeConfig(ConfigGroup* parent, std::string_view name, int default_lanes, int default_latency,
                       const std::string& operations)
    : ConfigGroup(parent, name),
      lanes(this, "lanes", default_lanes, {1, 4096}, "threads/cycle", "Lanes per SM for " + operations),
      latency(this, "latency", default_latency, {1, 4096}, "cycles",
              "Pipeline latency from issue, for " + operations) {}

void SharedMemoryConfig::check() const {
    require(std::has_single_bit(static_cast<unsigned>(bank_bytes())), {&bank_bytes},
            "the word size must be 4, 8 or 16 bytes");
}

const PipeConfig& SmConfig::get_pipe_config(Pipe kind) const {
    const std::array<const PipeConfig*, pipe_count> pipes{&fp32,       &integer, &fp16,      &fp64,
                                                          &conversion, &sfu,     &attribute, &load_store,
                                                          &texture,    &control, &multiply,  &uniform};
    return *pipes[static_cast<int>(kind)];
}

int SmConfig::compute_occupancy(int registers_per_thread) const {
    int warp_count = 0;
    for (int i = 0; i < schedulers; ++i)
        warp_count +=
            std::min(get_slot_count(i), get_rows_per_scheduler() / get_rows_per_warp(registers_per_thread));
    return warp_count;
}

int SmConfig::get_shared_allocation_bytes(const ShaderHeader& header) const {
    return round_up(static_cast<int>(header.shared_memory_bytes), shared_memory.granule());
}

int SmConfig::compute_workgroup_limit(const ShaderHeader& header) const {
    const int warp_count = header.get_workgroup_warp_count();
    const int shared_bytes = get_shared_allocation_bytes(header);
    const int warp_limit = compute_occupancy(header.register_count);
    const auto require_fit = [&](bool fits, const std::string& demand, const Parameter<int>& parameter) {
        if (!fits)
            throw InputError(fmt::format(
                "a workgroup of {} invocations needs {}, which is more than {} = {} holds",
                header.get_workgroup_invocation_count(), demand, parameter.get_key(), parameter()));
    };
    require_fit(warp_count <= warps, fmt::format("{} warps", warp_count), warps);
    require_fit(warp_count <= warp_limit, fmt::format("{} registers per thread", header.register_count),
                registers);
    require_fit(shared_bytes <= shared_memory.size, fmt::format("{} bytes of shared memory", shared_bytes),
                shared_memory.size);
    const int limit = std::min(workgroups(), warp_limit / warp_count);
    return shared_bytes ? std::min(limit, shared_memory.size / shared_bytes) : limit;
}

void SmConfig::check() const {
    require(warps >= schedulers, {&warps, &schedulers}, "each scheduler needs at least one warp slot");
    require(get_slot_count(0) <= max_warps_per_scheduler, {&warps, &schedulers},
            "a scheduler can have at most 64 warp slots");
    require(get_max_thread_registers() > 0, {&registers, &schedulers, &register_granule},
            "a scheduler's share of the registers must hold one granule for each thread of a warp");
    require(instruction_cache.line_bytes >= static_cast<int>(sizeof(Instruction)),
            {&instruction_cache.line_bytes},
            "the line size must be at least 32 bytes, the size of an instruction");
    require(instruction_buffer % instruction_cache.line_bytes == 0,
            {&instruction_buffer, &instruction_cache.line_bytes},
            "the buffer size must be a multiple of the line size");
    require(constant_buffer % constant_cache.line_bytes == 0, {&constant_buffer, &constant_cache.line_bytes},
            "the buffer size must be a multiple of the line size");
}

}  // namespace trilife

#pragma once

#include <deque>

#include "driver/core/cpu_cost_model.h"
#include "driver/core/shader_directory.h"
#include "model/hw/pushbuffer/pushbuffer.h"

namespace trilife {

/// Appends methods to a pushbuffer, submits it to the backend, and allocates fence values.
class SubmissionQueue {
public:
    SubmissionQueue(const DriverConfig& config, DriverBackend& backend, CpuCostModel& cost_model,
                    const ShaderDirectory& shaders)
        : config_(config),
          backend_(backend),
          cost_model_(cost_model),
          shaders_(shaders),
          capacity_(config.pushbuffer_bytes) {}

    /// Appends a method. Flushes first if the method and the closing fence would exceed the capacity.
    template <class T>
    void emit_method(const T& payload, int slot = 0, std::span<const std::uint8_t> data = {}) {
        if (pushbuffer_.size() + get_method_size<T>(data.size()) + get_method_size<Report>() > capacity_)
            flush();
        encode_method(pushbuffer_, payload, slot, data);
    }

    /// Appends a fence report and returns its value.
    std::uint64_t emit_fence();

    /// Submits the pushbuffer unless it is empty, and returns the last submitted fence. Blocks if
    /// `driver.pushbuffers` are already in flight.
    std::uint64_t flush();

    /// These flush if `fence` is still in the open pushbuffer, and throw InputError if it was never emitted.
    /// They rethrow a ShaderError as a SimulationError that names the source line.
    bool poll_fence(std::uint64_t fence);
    void wait_for_fence(std::uint64_t fence);

private:
    std::uint64_t append_fence_report();
    void ensure_submitted(std::uint64_t fence);

    const DriverConfig& config_;
    DriverBackend& backend_;
    CpuCostModel& cost_model_;
    const ShaderDirectory& shaders_;
    const std::size_t capacity_;
    std::vector<std::uint8_t> pushbuffer_;
    std::deque<std::uint64_t> in_flight_fences_;  // The closing fence of each pushbuffer not yet reclaimed.
    std::uint64_t last_emitted_fence_ = 0, last_submitted_fence_ = 0;
};

}  // namespace trilife

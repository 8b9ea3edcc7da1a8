#pragma once

#include <cmath>
#include <utility>

#include "driver/core/backend.h"
#include "driver/core/driver_config.h"

namespace trilife {

/// Advances the host's clock by the modelled CPU time of the driver and the operating system.
class CpuCostModel {
public:
    CpuCostModel(const DriverConfig& config, DriverBackend& backend) : config_(config), backend_(backend) {}

    void charge_api_calls(int call_count) { charge_time(config_.call_time * call_count); }
    void charge_draw() { charge_time(config_.draw_time); }
    void charge_state_change() { charge_time(config_.state_time); }
    void charge_staging(std::size_t bytes) { charge_time(static_cast<double>(bytes) / config_.staging_rate); }

    /// Charges a pushbuffer submission, and returns all time charged since the previous one.
    Time charge_submission() {
        charge_time(config_.submit_time);
        return std::exchange(time_since_submission_, 0);
    }

private:
    void charge_time(double nanoseconds) {
        if (config_.queued_beforehand) return;
        const Time duration = std::llround(nanoseconds * 1000);
        backend_.advance_host_time(duration);
        time_since_submission_ += duration;
    }

    const DriverConfig& config_;
    DriverBackend& backend_;
    Time time_since_submission_ = 0;
};

}  // namespace trilife

#include "model/display/display.h"

namespace trilife {

Display::Display(const sc_core::sc_module_name& name, Stepper& stepper, const DisplayConfig& config)
    : Unit(name, stepper),
      surface("surface", config.surface),
      config_(config),
      refresh_period_(std::llround(1e12 / config.refresh_rate)) {}

void Display::step() {
    while (surface.peek()) {
        const Surface new_surface = surface.pop();
        if (!config_.enabled || new_surface.get_size_bytes() == 0) continue;
        presented_surface_ = new_surface;
        if (!is_scanning_) begin_refresh(get_current_time());
    }
    while (const Transaction response = memory.receive()) {
        --in_flight_count_;
        const auto deadline = static_cast<Cycle>(get_traffic_extension(*response).tag);
        if (now() > deadline) {
            ++underruns_;
            continue;
        }
        scanned_bytes_ += response->get_data_length();
        slack_cycles_ += deadline - now();
        if (on_scan) on_scan(*response);
    }
    // The display's own reads must complete first, or they would count as other units' work.
    while (is_scanning_ && try_fetch_chunks() && in_flight_count_ == 0 &&
           reached(get_clock().time_to_cycles(refresh_start_time_ + refresh_period_))) {
        is_scanning_ = get_stepper().has_other_work(*this);
        if (is_scanning_) begin_refresh(refresh_start_time_ + refresh_period_);
    }
}

void Display::begin_refresh(Time start_time) {
    is_scanning_ = true;
    scanout_surface_ = presented_surface_;
    refresh_start_time_ = start_time;
    const unsigned tile_bytes = tile_pixels * scanout_surface_.get_pixel_bytes();
    chunk_bytes_ = std::min(tile_bytes, max_request_bytes);
    chunk_count_ = std::int64_t{divide_round_up(scanout_surface_.width, tile_size)} *
                   divide_round_up(scanout_surface_.height, tile_size) * (tile_bytes / chunk_bytes_);
    fifo_chunk_count_ = config_.fifo_bytes / chunk_bytes_;
    chunk_period_ =
        static_cast<double>(refresh_period_) * (1 - config_.blanking) / static_cast<double>(chunk_count_);
    next_chunk_index_ = 0;
    ++refreshes_;
    log_debug("start a refresh of the surface at {:#x}", scanout_surface_.address);
}

// Sends the reads that are due. Returns true once every chunk of this refresh has been requested or counted
// as an underrun.
bool Display::try_fetch_chunks() {
    for (; next_chunk_index_ < chunk_count_; ++next_chunk_index_) {
        if (!reached(get_chunk_deadline(next_chunk_index_ - fifo_chunk_count_))) return false;
        const Cycle deadline = get_chunk_deadline(next_chunk_index_);
        if (reached(deadline)) {
            ++underruns_;
            continue;
        }
        if (!memory.ready()) return false;
        Ref<MemoryRequest> request =
            memory.make_read(get_chunk_address(next_chunk_index_), chunk_bytes_, Client::Display, deadline);
        request->traffic.timing_only = !on_scan;
        memory.send(std::move(request));
        ++in_flight_count_;
        busy_until(now() + 1);
    }
    return true;
}

Address Display::get_chunk_address(std::int64_t chunk_index) const {
    const std::int64_t chunks_per_tile = tile_pixels * scanout_surface_.get_pixel_bytes() / chunk_bytes_;
    const auto tile = static_cast<int>(chunk_index / chunks_per_tile);
    const int tiles_per_row = divide_round_up(scanout_surface_.width, tile_size);
    const int row = divide_round_up(scanout_surface_.height, tile_size) - 1 - tile / tiles_per_row;
    return scanout_surface_.get_pixel_address(tile % tiles_per_row * tile_size, row * tile_size) +
           chunk_index % chunks_per_tile * chunk_bytes_;
}

Cycle Display::get_chunk_deadline(std::int64_t chunk_index) const {
    return get_clock().time_to_cycles(
        refresh_start_time_ +
        std::llround(static_cast<double>(chunk_index + fifo_chunk_count_) * chunk_period_));
}

}  // namespace trilife

#include "tb/trilife_dram/traffic/traffic_generator.h"

namespace trilife {

TrafficGenerator::TrafficGenerator(const TrafficConfig& config, const DramConfig& dram)
    : config_(config),
      request_bytes_(config.get_request_bytes(dram)),
      block_count_(
          divide_round_up(config.span > 0 ? config.span() : dram.get_capacity_bytes(), request_bytes_)),
      interval_cycles_(1.0 * request_bytes_ / dram.get_access_bytes() * dram.get_burst_clocks() /
                       dram.pseudo_channels / config.load),
      random_(config.seed),
      streams_(config.streams) {}

double TrafficGenerator::get_fraction_done() const {
    return static_cast<double>(generated_count_) / static_cast<double>(config_.requests);
}

std::optional<TimedRequest> TrafficGenerator::read_next_request() {
    if (generated_count_ == config_.requests) return std::nullopt;
    Stream& stream = streams_[generated_count_ % streams_.size()];
    if (stream.remaining_request_count == 0) {
        stream.block_index = random_.next_int(block_count_);
        stream.is_write = random_.next_bool(config_.write_share);
        stream.remaining_request_count = config_.run_length;
    }
    --stream.remaining_request_count;
    return TimedRequest{stream.block_index++ % block_count_ * request_bytes_, stream.is_write,
                        static_cast<Cycle>(static_cast<double>(generated_count_++) * interval_cycles_)};
}

}  // namespace trilife

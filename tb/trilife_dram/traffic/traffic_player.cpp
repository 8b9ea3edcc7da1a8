#include "tb/trilife_dram/traffic/traffic_player.h"

namespace trilife {

TrafficPlayer::TrafficPlayer(const sc_core::sc_module_name& name, Stepper& stepper, RequestSource& source,
                             unsigned request_bytes, std::uint64_t capacity_bytes)
    : Unit(name, stepper), source_(source), request_bytes_(request_bytes), capacity_bytes_(capacity_bytes) {
    fetch_request();
    if (next_request_) next_request_->is_relative = false;  // The first delay counts from cycle 0.
    memory.divert([this](Cycle, Transaction&& response) {
        memory.check_response(*response);
        --outstanding_count_;
        completed_ += get_traffic_extension(*response).tag;
    });
}

void TrafficPlayer::fetch_request() {
    next_request_ = source_.read_next_request();
    if (!next_request_) return;
    if (next_request_->address >= capacity_bytes_) ++beyond_capacity_count_;
    if (next_request_->length > 0) return;
    next_request_->address &= ~Address{request_bytes_ - 1};
    next_request_->length = request_bytes_;
}

void TrafficPlayer::step() {
    while (next_request_) {
        if (next_request_->is_relative) {
            // The socket becomes ready one clock after the previous request was accepted.
            if (!memory.ready()) return;
            next_request_->cycle += now() - 1;
            next_request_->is_relative = false;
        }
        if (!reached(next_request_->cycle) || !memory.ready()) return;
        const unsigned length =
            clip_to_line(next_request_->address, next_request_->length, max_request_bytes);
        const bool is_last_chunk = length == next_request_->length;
        ++outstanding_count_;
        // The tag is the number of requests that the response completes.
        memory.send(
            memory.make_request(next_request_->is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
                                next_request_->address, length, Client::Other, is_last_chunk ? 1 : 0));
        busy_until(now() + 1);
        next_request_->address += length;
        next_request_->length -= length;
        if (is_last_chunk) fetch_request();
        if (!next_request_ && on_last_request) on_last_request();
    }
}

}  // namespace trilife

// The link between an L2 slice and its peer in the other half of the L2, and the copies of far lines.

#include "model/memory/l2_slice.h"

namespace trilife {

void L2Slice::create_link() {
    link_ = std::make_unique<PeerLink>(config_.halves);
    link_->input.divert(
        [this](Cycle arrival, Transaction&& request) { enqueue(Source::Peer, arrival, std::move(request)); });
    link_->output.divert([this](Cycle cycle, Transaction&& response) {
        if (link_->responses.empty()) schedule_wake_up(cycle);
        if (response->is_read()) prefetch(&lines_[array_.prefetch_tags(make_key(*response) | far_line_flag)]);
        link_->responses.emplace(cycle, 0, std::move(response));
    });
    get_resources().add_stage("l2_link_requests", {&config_.halves.link_width}, link_->request_bandwidth);
    get_resources().add_stage("l2_link_responses", {&config_.halves.link_response_width},
                              link_->response_bandwidth);
}

void L2Slice::connect_peers(L2Slice& first, L2Slice& second) {
    for (const auto& [slice, peer] : {std::pair(&first, &second), std::pair(&second, &first)}) {
        slice->link_->peer = peer;
        slice->link_->output.bind(peer->link_->input);
    }
}

// The older of the two queues' first requests has priority. Neither blocks the other, because the peer's
// requests must make progress while this slice waits for the peer.
void L2Slice::step_with_link() {
    while (!link_->responses.empty() && reached(link_->responses.front().cycle)) {
        if (link_->responses.size() > 1) prefetch_request(link_->responses[1].packet.get());
        complete_far_request(link_->responses.pop().packet);
    }
    while (true) {
        send_dram_requests();
        const bool is_peer_first =
            !link_->queue.empty() &&
            (queue_.empty() || link_->queue.front().arrival_cycle <= queue_.front().arrival_cycle);
        if (!try_serve_queue(is_peer_first ? Source::Peer : Source::Crossbar) &&
            !try_serve_queue(is_peer_first ? Source::Crossbar : Source::Peer))
            return;
    }
}

// Like `try_serve_request`, for a line whose home is the peer.
bool L2Slice::try_serve_far_request(tlm::tlm_generic_payload& request, Address key) {
    const Access access = decode_access(request, Source::Crossbar);
    int slot = array_.find(key);
    if (request.is_read() && slot != no_index && try_read_copy(slot, access)) return true;
    if (!request.is_read() && !reached(link_->request_bandwidth.get_next_free_cycle())) return false;
    if (!link_->output.ready()) return false;

    LineStatus& status = image_.get_line_status(request.get_address());
    const SectorMask copied_sectors = request.is_read() || !access.byte_mask ? access.sectors
                                      : access.atomic
                                          ? 0
                                          : access.byte_mask->get_covered_sectors(array_.get_sector_bytes());
    if (copied_sectors && config_.enabled && config_.halves.keeps_copies && !status.is_host_memory) {
        if (slot == no_index && !dram_request_queue_.empty()) return report_blocked();
        if (slot == no_index) slot = allocate_line(request.get_address(), key);
        if (slot != no_index) update_copy(slot, copied_sectors, request.is_read());
    } else if (access.atomic && slot != no_index) {
        array_[slot].valid &= ~access.sectors;
    }

    apply_to_image(access);
    if (!request.is_read()) {
        // Until the home slice has marked the sectors as dirty, a fill must not overwrite them.
        status.is_dram_stale = true;
        const unsigned bytes = access.atomic
                                   ? access.atomic->operations.get_request_bytes()
                                   : round_up(array_.count_sector_bytes(access.sectors), link_->flit_bytes);
        link_->request_bandwidth.reserve_cycles(now(), bytes);
        link_->sent_bytes += bytes;
    }
    ++link_->far_requests;
    busy_until(now() + 1);
    link_->output.send(&request, 0);
    return true;
}

// Returns true if the copy in `slot` serves the read. To prevent deadlock, copies leave the last waiter to
// the home lines.
bool L2Slice::try_read_copy(int slot, const Access& access) {
    const SectorMask missing_sectors = access.sectors & ~array_[slot].valid;
    if (!missing_sectors) {
        apply_to_image(access);
        ++read_hits_;
        send_response(&access.request, access.sectors, Source::Crossbar);
    } else if (!(missing_sectors & ~lines_[slot].pending_sectors) && first_free_waiter_ != no_index &&
               waiters_[first_free_waiter_].next != no_index) {
        apply_to_image(access);
        ++read_merges_;
        add_waiter(slot, access);
    } else {
        return false;
    }
    array_.record_access(slot);
    ++link_->copy_hits;
    return true;
}

// A copy is pinned while any sector is pending. To prevent deadlock, copies never pin a set's last line.
void L2Slice::update_copy(int slot, SectorMask sectors, bool is_read) {
    CacheArray::Line& tags = array_[slot];
    array_.record_access(slot);
    if (!is_read) {
        tags.valid |= sectors;
        data_port_.reserve_cycles(now(), array_.count_sector_bytes(sectors));
        return;
    }
    tags.pin_count = 1;
    if (lines_[slot].pending_sectors || array_.has_unpinned_line_in_set(slot))
        lines_[slot].pending_sectors |= sectors & ~tags.valid;
    tags.pin_count = lines_[slot].pending_sectors != 0;
}

void L2Slice::complete_far_request(Transaction request) {
    if (!request->is_read()) return send_response(std::move(request), 0, Source::Crossbar);
    const SectorMask sectors = decode_access(*request, Source::Crossbar).sectors;
    const int slot = array_.find(make_key(*request) | far_line_flag);
    send_response(std::move(request), sectors, Source::Crossbar);
    if (slot == no_index) return;
    SectorMask& pending_sectors = lines_[slot].pending_sectors;
    array_[slot].valid |= sectors & pending_sectors;
    pending_sectors &= ~sectors;
    array_[slot].pin_count = pending_sectors != 0;
    respond_to_waiters(slot, false);
}

void L2Slice::send_link_response(Transaction request, Cycle cycle) {
    const unsigned bytes =
        request->is_write()
            ? 0
            : round_up(unsigned{get_traffic_extension(*request).flit_bytes}, link_->flit_bytes);
    link_->sent_bytes += bytes;
    link_->input.send_response(std::move(request), link_->response_bandwidth.reserve_cycles(cycle, bytes));
}

void L2Slice::invalidate_copy(Address local_address, SectorMask sectors) {
    const int slot = array_.find(local_address | far_line_flag);
    if (slot == no_index || !(array_[slot].valid & sectors)) return;
    array_[slot].valid &= ~sectors;
    ++link_->copy_invalidations;
}

}  // namespace trilife

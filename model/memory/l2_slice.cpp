#include "model/memory/l2_slice.h"

#include <cstring>

#include "model/functional/memory/atomics.h"

namespace trilife {
namespace {

CacheGeometry get_slice_geometry(const MemoryConfig& config) {
    CacheGeometry geometry = config.l2.get_geometry();
    geometry.sector_bytes = config.get_sector_bytes();
    return geometry;
}

ByteMask get_atomic_byte_mask(Address address, const AtomicExtension::Operations& operations) {
    ByteMask mask;
    for (unsigned i = 0; i < operations.count; ++i) {
        const unsigned offset = address % max_request_bytes + operations.offsets[i];
        mask.words[offset / 64] |= std::uint64_t{0xF} << offset % 64;
    }
    return mask;
}

// Full lines are the common case, and a copy of constant length is inlined.
void copy_bytes(std::uint8_t* destination, const std::uint8_t* source, const std::uint8_t* enables,
                unsigned length) {
    if (enables)
        copy_enabled_bytes(destination, source, enables, length);
    else if (length == max_request_bytes)
        std::memcpy(destination, source, max_request_bytes);
    else
        std::memmove(destination, source, length);
}

}  // namespace

L2Slice::L2Slice(const sc_core::sc_module_name& name, Stepper& stepper, const MemoryConfig& config,
                 const Interleave& interleave, int partition, MemoryImage& image, ClientTraffic& traffic,
                 MemoryInput* host_input)
    : Unit(name, stepper),
      requests("requests", config.crossbar.slices),
      config_(config.l2),
      partition_(partition),
      interleave_(interleave),
      is_write_back_(config.l2.is_write_back()),
      has_masked_write_delay_(config.dram.timing.ccd_mw.to_clocks(config.dram.get_clock()) > 0),
      fill_sector_count_(std::max(config.l2.fill_bytes / config.get_sector_bytes(), 1)),
      image_(image),
      traffic_(traffic),
      array_(get_slice_geometry(config)),
      lines_(array_.get_slot_count()),
      written_byte_masks_(array_.get_slot_count()),
      waiters_(config.l2.waiting_reads),
      tag_port_(config.l2.tag_rate),
      data_port_(config.l2.width),
      clear_port_(config.l2.clear_rate),
      atomic_unit_(config.l2.atomic_rate, config.l2.same_address_atomic_rate) {
    for (int i = 1; i < std::ssize(waiters_); ++i) waiters_[i - 1].next = i;
    requests.divert([this](Cycle arrival, Transaction&& request) {
        enqueue(Source::Crossbar, arrival, std::move(request));
    });
    dram.divert([this](Cycle cycle, Transaction&& response) {
        dram.check_response(*response);
        if (external_dram_) response = external_dram_->receive_chunk(*response);
        if (response && response->is_read()) schedule_fill(cycle + config_.fill_latency, std::move(response));
    });
    if (host_input) {
        host_.emplace("host").bind(*host_input);
        host_->divert([this](Cycle cycle, Transaction&& response) {
            if (response->is_read()) schedule_fill(cycle + config_.fill_latency, std::move(response));
        });
    }
    if (config_.halves.enabled && (partition | 1) < config.partitions) create_link();
    if (config_.enabled) get_resources().add_cache(config_.size, array_.get_slot_count(), array_.get_taps());
    get_resources().add_stage("l2_bandwidth", {&config_.width}, data_port_);
    get_resources().add_stage("l2_tags", {&config_.tag_rate}, tag_port_);
    get_resources().add_stage("l2_fast_clear", {&config_.clear_rate}, clear_port_);
    get_resources().add_stage("l2_atomics", {&config_.atomic_rate}, atomic_unit_.get_alus());
    get_resources().add_stage("l2_atomic_conflicts", {&config_.same_address_atomic_rate},
                              [this] { return atomic_unit_.get_dependent_cycles(); });
    get_resources().add_buffer("l2_misses", {&config_.miss_registers},
                               [this] { return in_flight_fill_count_ == config_.miss_registers; });
}

Address L2Slice::make_key(const tlm::tlm_generic_payload& request) const {
    const Traffic& traffic = get_traffic_extension(request);
    const bool is_page_table =
        traffic.client == Client::PageTable && request.is_read() && traffic.timing_only;
    return interleave_.to_local_address(request.get_address()) | (is_page_table ? page_table_flag : 0);
}

// The tags and the memory image exceed the host's caches, so they are prefetched while the request is in
// flight.
void L2Slice::enqueue(Source source, Cycle arrival_cycle, Transaction&& request) {
    const Address address = request->get_address();
    const Traffic& traffic = get_traffic_extension(*request);
    Address key = make_key(*request);
    if (source == Source::Crossbar) {
        if (link_ && !traffic.clear_value_bytes && interleave_.get_partition_index(address) != partition_)
            key |= far_line_flag;
        image_.map_until(array_.get_line_address(address) +
                         std::max(request->get_data_length(), unsigned{max_request_bytes}));
        if (!traffic.timing_only) {
            prefetch(image_.get_pointer(address),
                     std::min(request->get_data_length(), unsigned{max_request_bytes}));
            prefetch(request->get_data_ptr(),
                     std::min(request->get_data_length(), unsigned{max_request_bytes}));
        }
        prefetch(&image_.get_line_status(address));
    }
    prefetch(&lines_[array_.prefetch_tags(key)]);
    Fifo<QueuedRequest>& queue = get_queue(source);
    if (queue.empty()) schedule_wake_up(arrival_cycle);
    queue.emplace(arrival_cycle, key, std::move(request));
}

void L2Slice::step() {
    while (!fills_.empty() && reached(fills_.front().cycle)) complete_fill(fills_.pop().packet);
    if (external_dram_) external_dram_->send_chunks();
    if (link_) return step_with_link();
    do send_dram_requests();
    while (try_serve_queue(Source::Crossbar));
}

// Returns true if it served the first request of `source`. Otherwise it has arranged a step for a retry.
bool L2Slice::try_serve_queue(Source source) {
    Fifo<QueuedRequest>& queue = get_queue(source);
    if (queue.empty()) return false;
    const QueuedRequest& head = queue.front();
    if (!reached(std::max({head.arrival_cycle, clear_end_cycle_, tag_port_.get_next_free_cycle(),
                           data_port_.get_next_free_cycle()})))
        return false;
    if (!(head.key & far_line_flag ? try_serve_far_request(*head.request, head.key)
                                   : try_serve_request(*head.request, head.key, source)))
        return false;
    tag_port_.reserve_cycles(now());
    queue.pop_front();
    if (queue.size() > 1) prefetch_request(queue[1].request.get());
    (source == Source::Crossbar ? requests : link_->input).release_credit();
    return true;
}

L2Slice::Access L2Slice::decode_access(tlm::tlm_generic_payload& request, Source source) const {
    const Address address = request.get_address();
    const unsigned length = request.get_data_length();
    Access access{request, source, AtomicExtension::find(request)};
    if (access.atomic)
        access.byte_mask = get_atomic_byte_mask(address, access.atomic->operations);
    else if (request.get_byte_enable_ptr() ||
             (request.is_write() && ((address | length) & (array_.get_sector_bytes() - 1))))
        access.byte_mask =
            ByteMask::from_access(address % max_request_bytes, length, request.get_byte_enable_ptr());
    access.sectors = access.byte_mask ? access.byte_mask->get_touched_sectors(array_.get_sector_bytes())
                                      : array_.compute_sector_mask(address, length);
    return access;
}

// Returns true if it served `request`. Otherwise no state has changed, and the slice is woken when a retry
// may succeed.
bool L2Slice::try_serve_request(tlm::tlm_generic_payload& request, Address key, Source source) {
    if (get_traffic_extension(request).clear_value_bytes) [[unlikely]] {
        // A clear of host memory adds to the queue.
        if (!dram_request_queue_.empty() && dram_request_queue_.back().is_for_host) return report_blocked();
        serve_fast_clear(request);
        return true;
    }
    if (request.get_command() == tlm::TLM_IGNORE_COMMAND && !reached(atomic_unit_.get_next_free_cycle()))
        return false;
    const Access access = decode_access(request, source);
    int slot = array_.find(key);
    const bool is_hit = slot != no_index && !(access.sectors & ~array_[slot].valid) &&
                        (request.is_read() || is_write_back(slot));
    if (!is_hit) {
        if (!dram_request_queue_.empty() || (!request.is_write() && first_free_waiter_ == no_index))
            return report_blocked();
        if (slot == no_index && (slot = allocate_line(request.get_address(), key)) == no_index)
            return report_blocked();
    }
    array_.record_access(slot);
    if (source == Source::Crossbar) {
        apply_to_image(access);
        if (link_ && !request.is_read()) link_->peer->invalidate_copy(key, access.sectors);
    }
    if (request.is_read())
        serve_read(slot, access);
    else if (access.atomic)
        serve_atomic(slot, access);
    else
        serve_write(slot, access);
    if (!is_write_back(slot)) release_line(slot);
    return true;
}

// The memory image has the current bytes even on a miss, so an access takes effect in order with the other
// requests, and only its response waits for a fill.
void L2Slice::apply_to_image(const Access& access) {
    tlm::tlm_generic_payload& request = access.request;
    if (request.is_read()) return copy_read_data(request);
    if (!access.atomic) {
        if (!get_traffic_extension(request).timing_only)
            copy_bytes(image_.get_pointer(request.get_address()), request.get_data_ptr(),
                       request.get_byte_enable_ptr(), request.get_data_length());
        return;
    }
    AtomicExtension::Operations& operations = access.atomic->operations;
    for (unsigned i = 0; i < operations.count; ++i) {
        const Address address = request.get_address() + operations.offsets[i];
        operations.values[i] = apply_atomic(operations.operation, image_.get_pointer(address),
                                            operations.values[i], operations.comparands[i]);
    }
    access.atomic->is_executed = true;
}

void L2Slice::copy_read_data(tlm::tlm_generic_payload& request) {
    if (!get_traffic_extension(request).timing_only)
        copy_bytes(request.get_data_ptr(), image_.get_pointer(request.get_address()),
                   request.get_byte_enable_ptr(), request.get_data_length());
}

int L2Slice::allocate_line(Address address, Address key) {
    const int slot = array_.find_victim(key);
    if (slot == no_index) return no_index;
    if (array_[slot].dirty) write_back(slot);
    array_.assign_line(slot, key);
    prefetch(&lines_[array_.get_oldest_slot_in_set(slot)]);
    lines_[slot] = {.address = array_.get_line_address(address),
                    .is_page_table = (key & page_table_flag) != 0};
    if (key & far_line_flag) return slot;
    const LineStatus status = get_line_status(lines_[slot]);
    lines_[slot].is_host_memory = status.is_host_memory;
    if (status.encoding.scheme == Encoding::Scheme::Cleared)
        array_[slot].valid = array_.get_full_sector_mask();
    return slot;
}

void L2Slice::serve_read(int slot, const Access& access) {
    const SectorMask missing_sectors = access.sectors & ~array_[slot].valid;
    if (!missing_sectors) {
        ++read_hits_;
        return send_response(&access.request, access.sectors, access.source);
    }
    if (const SectorMask sectors_to_fetch = get_sectors_to_fetch(slot, missing_sectors)) {
        const Traffic& traffic = get_traffic_extension(access.request);
        const SectorMask useful_sectors = sectors_to_fetch & access.sectors;
        const unsigned useful_bytes =
            useful_sectors == access.sectors
                ? traffic.useful_bytes
                : traffic.useful_bytes * std::popcount(useful_sectors) / std::popcount(access.sectors);
        fetch_sectors(slot, sectors_to_fetch, traffic, useful_bytes);
        ++read_misses_;
    } else {
        ++read_merges_;
    }
    add_waiter(slot, access);
}

void L2Slice::add_waiter(int slot, const Access& access) {
    Line& line = lines_[slot];
    const int waiter_index = std::exchange(first_free_waiter_, waiters_[first_free_waiter_].next);
    waiters_[waiter_index] = {&access.request, access.sectors, no_index, access.source};
    (line.first_waiter == no_index ? line.first_waiter : waiters_[line.last_waiter].next) = waiter_index;
    line.last_waiter = waiter_index;
    busy_until(now() + 1);
}

void L2Slice::respond_to_waiters(int slot, bool has_data_changed) {
    Line& line = lines_[slot];
    for (int* link = &line.first_waiter; *link != no_index;) {
        Waiter& waiter = waiters_[*link];
        if (has_data_changed && waiter.request->is_read()) copy_read_data(*waiter.request);
        if (waiter.sectors & line.pending_sectors & ~array_[slot].valid) {
            line.last_waiter = *link;
            link = &waiter.next;
        } else {
            send_response(std::move(waiter.request), waiter.sectors, waiter.source);
            const int next = std::exchange(waiter.next, first_free_waiter_);
            first_free_waiter_ = std::exchange(*link, next);
        }
    }
}

void L2Slice::serve_write(int slot, const Access& access) {
    mark_written(slot, access);
    ++writes_;
    send_response(&access.request, access.sectors, access.source);
}

void L2Slice::send_response(Transaction request, SectorMask sectors, Source source) {
    const Cycle completion_cycle =
        data_port_.reserve_cycles(std::max(now(), clear_end_cycle_), array_.count_sector_bytes(sectors));
    busy_until(completion_cycle);
    // Responses are in time order, so none overtakes an atomic.
    const Cycle cycle = std::max(completion_cycle, atomic_end_cycle_) + hit_latency_;
    if (source == Source::Crossbar)
        requests.send_response(std::move(request), cycle);
    else
        send_link_response(std::move(request), cycle);
}

void L2Slice::serve_atomic(int slot, const Access& access) {
    tlm::tlm_generic_payload& request = access.request;
    const AtomicExtension::Operations& operations = access.atomic->operations;
    ++atomic_requests_;
    atomic_operations_ += operations.count;
    const AtomicUnit::Reservation reservation =
        atomic_unit_.reserve_passes(now(), request.get_address(), operations);
    atomic_passes_ += reservation.pass_count;
    atomic_conflict_cycles_ += reservation.stall_cycles;
    atomic_end_cycle_ = reservation.end_cycle;
    busy_until(atomic_end_cycle_);
    atomics_probe_.add(now(), operations.count);
    atomics_probe_.add(atomic_end_cycle_, -operations.count);

    const Traffic& traffic = get_traffic_extension(request);
    const SectorMask missing_sectors = access.sectors & ~array_[slot].valid;
    if (const SectorMask sectors_to_fetch = get_sectors_to_fetch(slot, missing_sectors))
        fetch_sectors(slot, sectors_to_fetch, traffic, traffic.useful_bytes);
    mark_written(slot, access);
    array_[slot].valid &= ~missing_sectors;
    if (missing_sectors)
        add_waiter(slot, access);
    else
        send_response(&request, access.sectors, access.source);
}

void L2Slice::mark_written(int slot, const Access& access) {
    const SectorMask sectors = access.sectors;
    const Traffic& traffic = get_traffic_extension(access.request);
    CacheArray::Line& tags = array_[slot];
    Line& line = lines_[slot];
    if (!access.byte_mask) {
        line.partially_dirty_sectors &= ~sectors;
    } else if (sectors & (line.partially_dirty_sectors | ~tags.dirty)) {
        if (!line.partially_dirty_sectors) written_byte_masks_[slot] = {};
        written_byte_masks_[slot] |= *access.byte_mask;
        line.partially_dirty_sectors =
            (line.partially_dirty_sectors | (sectors & ~tags.dirty)) &
            ~written_byte_masks_[slot].get_covered_sectors(array_.get_sector_bytes());
    }
    tags.dirty |= sectors;
    tags.valid |= sectors & ~line.partially_dirty_sectors;
    line.last_writer = traffic.client;
    const bool should_compress = (traffic.client == Client::Depth && config_.depth_compression) ||
                                 (traffic.client == Client::Color && config_.color_compression);
    line.element_bytes = should_compress ? traffic.element_bytes : 0;
    if (const SectorMask missing_sectors =
            array_.get_full_sector_mask() & ~tags.valid & ~line.pending_sectors;
        missing_sectors && image_.get_line_status(line.address).encoding.is_compressed()) {
        ++expanded_lines_;
        fetch_sectors(slot, missing_sectors, traffic, 0);
    }
}

void L2Slice::serve_fast_clear(tlm::tlm_generic_payload& request) {
    std::array<std::uint8_t, max_clear_value_bytes> value{};
    std::memcpy(value.data(), request.get_data_ptr(), value.size());
    const Address begin = request.get_address(), end = begin + request.get_data_length();
    const Address chunk_bytes = interleave_.get_chunk_bytes();
    std::int64_t line_count = 0;
    for (Address local_address = interleave_.to_local_address(begin) & -chunk_bytes;
         local_address <= (interleave_.to_local_address(end - 1) | (chunk_bytes - 1));
         local_address += max_request_bytes) {
        const Address address = interleave_.to_global_address(partition_, local_address);
        if (address < begin || address >= end) continue;
        std::uint8_t* bytes = image_.get_pointer(address);
        for (std::size_t i = 0; i < max_request_bytes; i += value.size())
            std::memcpy(bytes + i, value.data(), value.size());
        if (LineStatus& status = image_.get_line_status(address); status.is_host_memory)
            queue_host_request(tlm::TLM_WRITE_COMMAND, address, max_request_bytes,
                               get_traffic_extension(request).client);
        else
            status = {{Encoding::Scheme::Cleared}};
        if (const int slot = array_.find(local_address); slot != no_index) {
            array_[slot].valid = array_.get_full_sector_mask();
            array_[slot].dirty = lines_[slot].partially_dirty_sectors = 0;
        }
        if (link_) link_->peer->invalidate_copy(local_address, array_.get_full_sector_mask());
        ++line_count;
    }
    cleared_lines_ += line_count;
    log_debug("fast-clear {} lines from {:#x}", line_count, begin);
    clear_end_cycle_ = clear_port_.reserve_cycles(now(), line_count);
    send_response(&request, 0, Source::Crossbar);
}

}  // namespace trilife

// The fills and write-backs of an L2 slice.

#include <cstring>

#include "model/memory/l2_slice.h"

namespace trilife {
namespace {

// Calls `visit(sectors, offset, bytes)` for each run of contiguous sectors.
template <class Visitor>
void for_each_run(const CacheArray& array, SectorMask sectors, Visitor visit) {
    while (sectors) {
        const SectorMask remaining_sectors = sectors & (sectors + (sectors & -sectors));
        const SectorMask run = sectors ^ remaining_sectors;
        const unsigned first_sector = std::countr_zero(run);
        visit(run, first_sector * array.get_sector_bytes(),
              (std::bit_width(run) - first_sector) * array.get_sector_bytes());
        sectors = remaining_sectors;
    }
}

// The tag of a DRAM read has the slot in its low half, and the sectors that it fills in its high half. For a
// read that precedes a write-back, they are `no_slot` and the number of written bytes.
std::uint64_t make_fill_tag(int slot, std::uint32_t high_half) {
    return std::uint64_t{high_half} << 32 | static_cast<std::uint32_t>(slot);
}

}  // namespace

void L2Slice::send_dram_requests() {
    while (!dram_request_queue_.empty()) {
        const OutgoingRequest& head = dram_request_queue_.front();
        const bool is_fill = head.request->is_read();
        MemoryOutput& output = head.is_for_host ? *host_ : dram;
        if ((is_fill && in_flight_fill_count_ == config_.miss_registers) || !output.ready()) return;
        if (is_fill) fills_probe_.set(now(), ++in_flight_fill_count_);
        if (external_dram_ && !head.is_for_host)
            external_dram_->send_request(dram_request_queue_.pop().request);
        else
            output.send(dram_request_queue_.pop().request, 0);
    }
}

SectorMask L2Slice::get_sectors_to_fetch(int slot, SectorMask missing_sectors) const {
    SectorMask sectors = missing_sectors & ~lines_[slot].pending_sectors;
    if (fill_sector_count_ == 1) return sectors;
    for (SectorMask remaining = sectors; remaining; remaining &= remaining - 1)
        sectors |= make_low_bit_mask(fill_sector_count_)
                   << (std::countr_zero(remaining) & -fill_sector_count_);
    return sectors & ~array_[slot].valid & ~lines_[slot].pending_sectors;
}

void L2Slice::schedule_fill(Cycle cycle, Transaction&& response) {
    const Traffic& traffic = get_traffic_extension(*response);
    Fill fill{static_cast<int>(traffic.tag & 0xffffffff), static_cast<SectorMask>(traffic.tag >> 32)};
    prefetch(&lines_[std::max(fill.slot, 0)]);
    prefetch(&array_[std::max(fill.slot, 0)]);
    if (!traffic.timing_only || fill.slot == no_index) fill.response = std::move(response);
    fills_.add(cycle, 0, std::move(fill));
    schedule_wake_up(cycle);
}

// Requires that no fill of `sectors` is pending.
void L2Slice::fetch_sectors(int slot, SectorMask sectors, const Traffic& request_traffic,
                            unsigned useful_bytes) {
    Line& line = lines_[slot];
    const auto queue_fill_request = [&](SectorMask filled_sectors, unsigned offset, unsigned bytes) {
        const std::uint64_t tag = make_fill_tag(slot, filled_sectors);
        line.pending_sectors |= filled_sectors;
        ++array_[slot].pin_count;
        if (line.is_host_memory)
            return queue_host_request(tlm::TLM_READ_COMMAND, line.address + offset, bytes,
                                      request_traffic.client, tag);
        Ref<MemoryRequest> request =
            dram.make_read(get_dram_address(slot) + offset, bytes, request_traffic.client, tag);
        request->traffic.timing_only = !external_dram_ && request_traffic.timing_only;
        useful_bytes -= request->traffic.useful_bytes = std::min(useful_bytes, bytes);
        dram_request_queue_.emplace(std::move(request));
        traffic_[request_traffic.client].fill_bytes += bytes;
    };
    log_debug("fill line {:#x}, sector mask {:#x}", line.address, sectors);
    if (const Encoding encoding = get_line_status(line).encoding; encoding.is_compressed()) {
        saved_bytes_ += max_request_bytes - get_stored_bytes(encoding);
        return queue_fill_request(array_.get_full_sector_mask(), 0, get_stored_bytes(encoding));
    }
    for_each_run(array_, sectors, queue_fill_request);
}

void L2Slice::complete_fill(const Fill& fill) {
    // Prefetch the first waiter of an upcoming fill, and one fill later that waiter's request.
    const auto get_first_waiter = [this](std::size_t fill_index) -> const Waiter& {
        return waiters_[std::max(lines_[std::max(fills_[fill_index].packet.slot, 0)].first_waiter, 0)];
    };
    if (fills_.size() > 2) prefetch(&get_first_waiter(2));
    if (fills_.size() > 1) prefetch_request(get_first_waiter(1).request.get());
    fills_probe_.set(now(), --in_flight_fill_count_);
    const int slot = fill.slot;
    if (slot == no_index) return queue_ecc_write(*fill.response);
    const SectorMask sectors = fill.sectors;
    const bool has_changed = fill.response && merge_fill(slot, sectors, fill.response->get_data_ptr());
    Line& line = lines_[slot];
    line.pending_sectors &= ~sectors;
    array_[slot].valid |= sectors;
    --array_[slot].pin_count;
    respond_to_waiters(slot, has_changed);
    if (!is_write_back(slot)) release_line(slot);
}

// Copies a fill's `data` into those `sectors` that are not dirty. Returns true if that changed a byte, which
// happens only if the DRAM returned data that differs from what the GPU last wrote.
bool L2Slice::merge_fill(int slot, SectorMask sectors, const std::uint8_t* data) {
    const Address address = lines_[slot].address;
    const LineStatus status = get_line_status(lines_[slot]);
    if (status.is_dram_stale || status.encoding.scheme == Encoding::Scheme::Cleared) return false;
    const unsigned first_byte = std::countr_zero(sectors) * array_.get_sector_bytes();
    alignas(64) std::array<std::uint8_t, max_request_bytes> decoded;
    if (status.encoding.is_compressed()) {
        decompress_line(status.encoding, data, decoded.data());
        data = decoded.data();
    }
    bool has_changed = false;
    for_each_run(array_, sectors & ~array_[slot].dirty, [&](SectorMask, unsigned offset, unsigned bytes) {
        // Comparing first avoids allocating host pages that were never written.
        if (std::memcmp(image_.get_pointer(address + offset), data + offset - first_byte, bytes) == 0) return;
        std::memcpy(image_.get_pointer(address + offset), data + offset - first_byte, bytes);
        has_changed = true;
    });
    return has_changed;
}

// Writes back an unpinned line for a write-through slice, and also invalidates it for a disabled slice.
void L2Slice::release_line(int slot) {
    if (array_[slot].pin_count > 0) return;
    if (array_[slot].dirty) write_back(slot);
    if (!config_.enabled) array_.invalidate(slot);
}

void L2Slice::write_back(int slot) {
    Line& line = lines_[slot];
    LineStatus& status = image_.get_line_status(line.address);
    unsigned useful_bytes = count_dirty_bytes(slot);
    SectorMask sectors = std::exchange(array_[slot].dirty, 0);
    // The slice does not hold the unwritten bytes of these sectors, so they need reads or masked writes. The
    // mask affects only timing, because the image has all bytes. It is left out where it has no such effect,
    // and where the write makes a stale line current.
    const SectorMask partial_sectors = std::exchange(line.partially_dirty_sectors, 0) & ~array_[slot].valid;
    const bool needs_masks = has_masked_write_delay_ && !config_.ecc && !external_dram_ &&
                             !(status.is_dram_stale && sectors == array_.get_full_sector_mask());
    if (line.is_host_memory)
        return for_each_run(array_, sectors, [&](SectorMask, unsigned offset, unsigned bytes) {
            queue_host_request(tlm::TLM_WRITE_COMMAND, line.address + offset, bytes, line.last_writer);
        });
    if (line.element_bytes && array_[slot].valid == array_.get_full_sector_mask() &&
        try_write_back_compressed(slot, useful_bytes))
        return;
    if (config_.ecc) sectors &= ~partial_sectors;
    if (status.encoding.scheme != Encoding::Scheme::Raw) sectors = array_.get_full_sector_mask();
    if (sectors == array_.get_full_sector_mask()) status = {};
    for_each_run(array_, sectors, [&](SectorMask run, unsigned offset, unsigned bytes) {
        Ref<MemoryRequest> request =
            dram.make_write(get_dram_address(slot) + offset, bytes, line.last_writer);
        std::memmove(request->data.data(), image_.get_pointer(line.address + offset), bytes);
        if (needs_masks && (run & partial_sectors)) mask_unwritten_bytes(slot, partial_sectors, *request);
        useful_bytes -= request->traffic.useful_bytes = std::min(useful_bytes, bytes);
        traffic_[line.last_writer].write_back_bytes += bytes;
        dram_request_queue_.emplace(std::move(request));
    });
    if (config_.ecc && partial_sectors) queue_ecc_reads(slot, partial_sectors, useful_bytes);
}

void L2Slice::queue_host_request(tlm::tlm_command command, Address address, unsigned byte_count,
                                 Client client, std::uint64_t tag) {
    Ref<MemoryRequest> request = host_->make_request(command, address, byte_count, client, tag);
    request->traffic.timing_only = true;
    traffic_[client].host_bytes += byte_count;
    dram_request_queue_.emplace(std::move(request), true);
}

// A line with a fill in flight stays, because requests wait for it. Dirty data need not be written back: the
// memory image has it, and the status marks the DRAM's copy as stale.
void L2Slice::invalidate_host_line(Address address) {
    const Address key = interleave_.to_local_address(address);
    if (link_) link_->peer->invalidate_copy(key, array_.get_full_sector_mask());
    const int slot = array_.find(key);
    if (slot == no_index) return;
    lines_[slot].is_host_memory = image_.get_line_status(address).is_host_memory;
    if (array_[slot].pin_count > 0) return;
    array_.invalidate(slot);
    ++host_invalidations_;
}

void L2Slice::mask_unwritten_bytes(int slot, SectorMask partial_sectors, MemoryRequest& request) const {
    request.use_byte_enables();
    for (unsigned i = 0; i < request.get_data_length(); ++i) {
        const unsigned offset = request.get_address() % max_request_bytes + i;
        const bool is_written = !(partial_sectors & array_.compute_sector_mask(offset, 1)) ||
                                (written_byte_masks_[slot].words[offset / 64] >> offset % 64 & 1);
        request.byte_enables[i] = is_written ? TLM_BYTE_ENABLED : TLM_BYTE_DISABLED;
    }
}

unsigned L2Slice::count_dirty_bytes(int slot) const {
    const SectorMask partial_sectors = lines_[slot].partially_dirty_sectors;
    unsigned byte_count = array_.count_sector_bytes(array_[slot].dirty & ~partial_sectors);
    for_each_run(array_, partial_sectors, [&](SectorMask, unsigned offset, unsigned bytes) {
        ByteMask run = ByteMask::from_access(offset, bytes, nullptr);
        for (std::size_t i = 0; i < run.words.size(); ++i) run.words[i] &= written_byte_masks_[slot].words[i];
        byte_count += run.count_set_bytes();
    });
    return byte_count;
}

bool L2Slice::try_write_back_compressed(int slot, unsigned useful_bytes) {
    const Line& line = lines_[slot];
    Ref<MemoryRequest> request = dram.make_write(get_dram_address(slot), max_request_bytes, line.last_writer);
    const auto encode = line.last_writer == Client::Depth ? compress_depth_line : compress_color_line;
    const Encoding encoding =
        encode(image_.get_pointer(line.address), line.element_bytes, request->data.data());
    const unsigned bytes = get_stored_bytes(encoding);
    if (!encoding.is_compressed() || bytes == max_request_bytes) {
        ++incompressible_lines_;
        return false;
    }
    request->set_data_length(bytes);
    request->set_streaming_width(bytes);
    request->traffic.useful_bytes = std::min(useful_bytes, bytes);
    image_.get_line_status(line.address) = {encoding};
    ++compressed_lines_;
    saved_bytes_ += max_request_bytes - bytes;
    traffic_[line.last_writer].write_back_bytes += bytes;
    dram_request_queue_.emplace(std::move(request));
    return true;
}

// The check bits cover a whole sector, so the controller needs the bytes that were not written.
void L2Slice::queue_ecc_reads(int slot, SectorMask partial_sectors, unsigned written_bytes) {
    // A fill of this line may overtake the write that follows the read.
    image_.get_line_status(lines_[slot].address).is_dram_stale = true;
    const Client client = lines_[slot].last_writer;
    for_each_run(array_, partial_sectors, [&](SectorMask, unsigned offset, unsigned bytes) {
        const unsigned useful_bytes = std::min(written_bytes, bytes);
        written_bytes -= useful_bytes;
        Ref<MemoryRequest> request = dram.make_read(get_dram_address(slot) + offset, bytes, client,
                                                    make_fill_tag(no_index, useful_bytes));
        request->traffic.timing_only = !external_dram_;
        request->traffic.useful_bytes = 0;
        traffic_[client].fill_bytes += bytes;
        ecc_read_bytes_ += bytes;
        dram_request_queue_.emplace(std::move(request));
    });
}

// The write carries the current bytes, so its order among the other write-backs of the line does not matter.
void L2Slice::queue_ecc_write(const tlm::tlm_generic_payload& read) {
    const Address address = interleave_.to_global_address(partition_, read.get_address());
    // A clear or a compressed write-back has replaced the whole line.
    if (image_.get_line_status(address).encoding.scheme != Encoding::Scheme::Raw) return;
    const Traffic& traffic = get_traffic_extension(read);
    Ref<MemoryRequest> request = dram.make_write(read.get_address(), read.get_data_length(), traffic.client);
    std::memcpy(request->data.data(), image_.get_pointer(address), read.get_data_length());
    request->traffic.useful_bytes = static_cast<std::uint32_t>(traffic.tag >> 32);
    traffic_[traffic.client].write_back_bytes += read.get_data_length();
    dram_request_queue_.emplace(std::move(request));
}

}  // namespace trilife

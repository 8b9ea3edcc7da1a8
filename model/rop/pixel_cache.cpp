#include "model/rop/pixel_cache.h"

#include <cstring>
#include <numeric>

namespace trilife {
namespace {

/// Returns the size of the sectors of `planes` that hold the D24S8 elements in `bytes`. A sector holds the
/// high 16 depth bits of 16 samples, or the low 8 depth bits or the stencil values of 32.
std::uint16_t count_plane_bytes(const ByteMask& bytes, unsigned planes) {
    constexpr unsigned plane_sector_bytes = 32;
    return static_cast<std::uint16_t>(
        plane_sector_bytes *
        (std::popcount(planes) * bytes.count_groups(4 * plane_sector_bytes) +
         (planes & SurfaceUsage::depth_plane ? bytes.count_groups(2 * plane_sector_bytes) : 0)));
}

}  // namespace

PixelCache::PixelCache(const sc_core::sc_module_name& name, const RopConfig& config, MemoryOutput& memory)
    : Module(name),
      memory_(memory),
      array_(config.cache.get_geometry()),
      is_enabled_(config.cache.enabled),
      mshr_count_(config.cache.miss_registers),
      hit_latency_(config.cache.compute_hit_latency()),
      clean_delay_(is_enabled_ ? config.clean_delay() : 0),
      write_header_bytes_(config.write_header),
      read_header_bytes_(config.read_header),
      write_port_(config.memory_width),
      read_port_(config.read_width),
      lines_(array_.get_slot_count()),
      storage_(divide_round_up(config.cache.size + 2 * padding_bytes, sizeof(AlignedBlock))),
      last_use_cycles_(lines_.size()),
      pending_write_ranges_(mshr_count_),
      free_tags_(mshr_count_) {
    std::iota(free_tags_.begin(), free_tags_.end(), 0);
    memory.divert([this](Cycle cycle, Transaction&& response) {
        handle_response(cycle, static_cast<const MemoryRequest&>(*response));
    });
    get_owner().get_resources().add_stage("pixel_write_back", {&config.memory_width}, write_port_);
    get_owner().get_resources().add_stage("pixel_fill", {&config.read_width}, read_port_);
    if (is_enabled_)
        get_owner().get_resources().add_cache(config.cache.size, array_.get_slot_count(), array_.get_taps());
    get_owner().get_resources().add_buffer("pixel_misses", {&config.cache.miss_registers}, [this] {
        return pending_fill_count_ + pending_write_count_ >= mshr_count_ && is_waiting_for_write_;
    });
}

SectorMask PixelCache::compute_sector_mask(const LineAccess& access, const SurfaceUsage& usage) const {
    const int sector_sample_mask =
        std::clamp<int>(array_.get_sector_bytes() >> usage.element_shift, 1, 64) - 1;
    SectorMask sectors = 0;
    for (SampleMask remaining = access.samples; remaining;) {
        const int first_sample = std::countr_zero(remaining);
        const int run_length = std::countr_one(remaining >> first_sample);
        sectors |= array_.compute_sector_mask(access.address + (first_sample << usage.element_shift),
                                              run_length << usage.element_shift);
        remaining &= ~SampleMask{1} << ((first_sample + run_length - 1) | sector_sample_mask);
    }
    return sectors;
}

PixelCache::AddressRange PixelCache::get_address_range(int slot, SectorMask sectors) const {
    const Address line_address = array_.get_slot_address(slot);
    const Address sector_bytes = array_.get_sector_bytes();
    return {line_address + std::countr_zero(sectors) * sector_bytes,
            line_address + std::bit_width(sectors) * sector_bytes};
}

// Marks fully written sectors as valid, because they need no fill, and returns the line's valid sectors.
SectorMask PixelCache::update_valid_sectors(int slot) {
    SectorMask& valid_sectors = array_[slot].valid;
    if (lines_[slot].is_dirty())
        valid_sectors |= lines_[slot].dirty_bytes.get_covered_sectors(array_.get_sector_bytes());
    return valid_sectors;
}

bool PixelCache::try_reserve_access(LineAccess& access, const SurfaceUsage& usage) {
    access.slot = array_.find(access.address);
    if (access.slot != CacheArray::no_slot)
        array_.record_access(access.slot);
    else if (access.slot = try_allocate_line(access.address); access.slot == CacheArray::no_slot)
        return false;
    Line& line = lines_[access.slot];
    SectorMask missing_sectors = 0;
    if (usage.needs_read || !is_enabled_) {
        access.sectors = compute_sector_mask(access, usage);
        if (access.sectors & line.locked_sectors) return false;
        if (usage.needs_read) missing_sectors = access.sectors & ~array_[access.slot].valid;
        if (missing_sectors) missing_sectors &= ~update_valid_sectors(access.slot);
        if (missing_sectors && !try_request_fill(access, missing_sectors, usage)) return false;
        if (!is_enabled_) line.locked_sectors |= access.sectors;
    }
    ++(missing_sectors ? misses_ : hits_);
    ++array_[access.slot].pin_count;
    line.usage = usage;
    return true;
}

/// Evicts a line and assigns its slot to `address`. Returns the slot, or `CacheArray::no_slot` if no line can
/// be evicted now.
int PixelCache::try_allocate_line(Address address) {
    const int slot = array_.find_victim(address);
    if (slot == CacheArray::no_slot || !try_write_back(slot)) return CacheArray::no_slot;
    array_.assign_line(slot, address);
    lines_[slot].fill_ready_cycle = 0;
    lines_[slot].dirty_planes = 0;
    prefetch_line({.slot = array_.get_oldest_slot_in_set(slot)});
    return slot;
}

bool PixelCache::try_request_fill(const LineAccess& access, SectorMask sectors, const SurfaceUsage& usage) {
    const AddressRange range = get_address_range(access.slot, sectors);
    if (!poll_send_ready() || !poll_range_hazard_free(range)) return false;
    const unsigned length = range.end - range.begin;
    const unsigned bytes = array_.count_sector_bytes(sectors);
    const unsigned sector_bytes = array_.get_sector_bytes();
    Ref<MemoryRequest> request =
        memory_.make_read(range.begin, length, usage.client, std::uint64_t{sectors} << 32 | access.slot);
    SampleMask useful_samples = access.samples;
    if (sectors != access.sectors)
        for (SampleMask remaining = useful_samples; remaining; remaining &= remaining - 1) {
            const int sample = std::countr_zero(remaining);
            if (!(array_.compute_sector_mask(access.address + (sample << usage.element_shift), 1) & sectors))
                useful_samples ^= SampleMask{1} << sample;
        }
    request->traffic.useful_bytes =
        std::min<unsigned>(std::popcount(useful_samples) << usage.element_shift, bytes);
    if (bytes != length) {
        request->use_byte_enables();
        SectorMask remaining = sectors >> std::countr_zero(sectors);
        for (unsigned offset = 0; offset < length; offset += sector_bytes, remaining >>= 1)
            std::memset(&request->byte_enables[offset], remaining & 1 ? TLM_BYTE_ENABLED : TLM_BYTE_DISABLED,
                        sector_bytes);
    }
    if (usage.read_planes)
        request->traffic.plane_bytes = count_plane_bytes(
            samples_to_byte_mask(useful_samples, usage.element_shift, 1), usage.read_planes);
    // Reads of one line that are in flight together share a request.
    if (read_header_bytes_ && !lines_[access.slot].pending_sectors) occupy_write_port(read_header_bytes_);
    array_[access.slot].valid |= sectors;
    lines_[access.slot].pending_sectors |= sectors;
    fill_bytes_ += usage.read_planes ? request->traffic.plane_bytes : bytes;
    ++pending_fill_count_;
    memory_.send(std::move(request), 0);
    return true;
}

void PixelCache::schedule_cleaning(int slot) {
    last_use_cycles_[slot] = get_owner().now();
    if (lines_[slot].is_dirty_in_every_word() && !std::exchange(lines_[slot].is_in_cleaning_queue, true))
        cleaning_queue_.push({last_use_cycles_[slot] + clean_delay_, slot});
}

void PixelCache::clean_lines() {
    while (!cleaning_queue_.empty() && get_owner().reached(std::max(cleaning_queue_.front().due_cycle,
                                                                    write_port_.get_next_free_cycle()))) {
        const int slot = cleaning_queue_.front().slot;
        const Cycle due_cycle = last_use_cycles_[slot] + clean_delay_;
        // A pinned line enters the queue again when it is released.
        const bool is_candidate = lines_[slot].is_dirty_in_every_word() && array_[slot].pin_count == 0;
        const bool is_postponed = is_candidate && due_cycle > get_owner().now();
        if (is_candidate && !is_postponed) {
            update_valid_sectors(slot);
            if (!try_write_back(slot)) return;
            ++cleaned_lines_;
        }
        cleaning_queue_.pop_front();
        lines_[slot].is_in_cleaning_queue = is_postponed;
        if (is_postponed) cleaning_queue_.push({due_cycle, slot});
    }
}

bool PixelCache::try_write_back(int slot) {
    Line& line = lines_[slot];
    if (!line.is_dirty()) return true;
    const bool is_full_line = line.is_fully_dirty();
    const SectorMask sectors = is_full_line ? array_.get_full_sector_mask()
                                            : line.dirty_bytes.get_touched_sectors(array_.get_sector_bytes());
    const AddressRange range = get_address_range(slot, sectors);
    if (!get_owner().reached(write_port_.get_next_free_cycle()) || !poll_send_ready() ||
        !poll_range_hazard_free(range))
        return false;
    const unsigned offset = get_line_offset(range.begin);
    const unsigned length = range.end - range.begin;
    const unsigned dirty_byte_count = is_full_line ? max_request_bytes : line.dirty_bytes.count_set_bytes();
    Ref<MemoryRequest> request = memory_.make_write(range.begin, length, line.usage.client);
    std::memcpy(request->data.data(), get_line_data(slot) + offset, max_request_bytes);
    request->traffic.useful_bytes = dirty_byte_count;
    unsigned payload_bytes = length;
    if (dirty_byte_count != length) {
        std::array<std::uint8_t, std::size_t{2} * max_request_bytes> enables{};
        mask_to_byte_enables(enables.data(), line.dirty_bytes);
        std::memcpy(request->byte_enables.data(), &enables[offset], max_request_bytes);
        request->use_byte_enables();
        payload_bytes = array_.count_sector_bytes(sectors);
    }
    unsigned header_count = 1;
    if (const unsigned planes = std::exchange(line.dirty_planes, 0)) {
        payload_bytes = request->traffic.plane_bytes = count_plane_bytes(line.dirty_bytes, planes);
        if (line.usage.has_header_per_plane) header_count = std::popcount(planes);
    }
    write_port_.reserve_cycles(get_owner().now(), header_count * write_header_bytes_ + payload_bytes);
    written_bytes_ += dirty_byte_count;
    line.dirty_bytes = {};
    send_write(std::move(request), line.usage);
    return true;
}

bool PixelCache::try_write_back_released_access() {
    const int slot = released_access_.slot;
    if (!try_write_back(slot)) return false;
    lines_[slot].locked_sectors &= ~released_access_.sectors;
    array_[slot].valid &= ~released_access_.sectors;
    if (--array_[slot].pin_count == 0) array_.invalidate(slot);
    released_access_ = {};
    return true;
}

const std::uint8_t* PixelCache::find_cached_data(Address address, unsigned bytes, bool ignores_stencil) {
    const int slot = array_.find(address);
    if (slot == CacheArray::no_slot) return nullptr;
    const SectorMask sectors = array_.compute_sector_mask(address, bytes);
    if (sectors & lines_[slot].pending_sectors) return nullptr;
    if (const SectorMask unfilled_sectors = sectors & ~array_[slot].valid) {
        ByteMask known_bytes = lines_[slot].dirty_bytes;
        if (ignores_stencil)
            for (std::uint64_t& word : known_bytes.words) word |= get_bit_run_mask(2, 0) << 3;
        if (unfilled_sectors & ~known_bytes.get_covered_sectors(array_.get_sector_bytes())) return nullptr;
    }
    return get_line_data(slot) + get_line_offset(address);
}

bool PixelCache::try_fast_clear(Address address, unsigned bytes, const std::uint8_t* element,
                                const SurfaceUsage& usage) {
    if (!try_write_through() || !poll_send_ready()) return false;
    for (Address block_address = address; block_address < address + bytes; block_address += max_request_bytes)
        if (!poll_range_hazard_free({block_address, block_address + max_request_bytes})) return false;
    for (Address line_address = address; line_address < address + bytes; line_address += get_line_bytes())
        if (const int slot = array_.find(line_address); slot != CacheArray::no_slot) {
            lines_[slot].dirty_bytes = {};
            array_.invalidate(slot);
        }
    Ref<MemoryRequest> request = memory_.make_write(address, 1U << usage.element_shift, usage.client);
    request->extend_to_fast_clear(bytes,
                                  clear_data_.repeat_value({element, request->get_data_length()}, bytes));
    fast_cleared_bytes_ += bytes;
    log_debug("fast-clear {} bytes at {:#x}", bytes, address);
    send_write(std::move(request), usage);
    return true;
}

bool PixelCache::try_flush() {
    if (!try_write_through()) return false;
    for (; next_flush_slot_ < array_.get_slot_count(); ++next_flush_slot_)
        if (!try_write_back(next_flush_slot_)) return false;
    if (!poll_writes_complete()) return false;
    array_.invalidate_all();
    next_flush_slot_ = 0;
    return true;
}

/// Returns true if an MSHR is free and the memory port is ready. Otherwise it schedules a wake-up.
bool PixelCache::poll_send_ready() {
    if (pending_fill_count_ + pending_write_count_ < mshr_count_) return memory_.ready();
    block_on_fill();
    return block_on_write();
}

/// Returns true if no write in flight overlaps `range`. Otherwise it schedules a wake-up.
bool PixelCache::poll_range_hazard_free(AddressRange range) {
    if (get_write_filter_entry(range.begin) == 0) return true;
    const auto overlaps_range = [&](const AddressRange& write_range) {
        return write_range.begin < range.end && range.begin < write_range.end;
    };
    return std::ranges::none_of(pending_write_ranges_, overlaps_range) || block_on_write();
}

void PixelCache::send_write(Ref<MemoryRequest> request, const SurfaceUsage& usage) {
    const int tag = free_tags_.back();
    free_tags_.pop_back();
    pending_write_ranges_[tag] = {request->get_address(),
                                  request->get_address() + get_transferred_bytes(*request, request->traffic)};
    ++get_write_filter_entry(request->get_address());
    ++pending_write_count_;
    request->traffic.tag = tag;
    request->traffic.element_bytes = 1 << usage.element_shift;
    memory_.send(std::move(request), 0);
}

void PixelCache::handle_response(Cycle cycle, const MemoryRequest& response) {
    memory_.check_response(response);
    const auto slot_or_tag = static_cast<int>(response.traffic.tag & make_low_bit_mask(32));
    if (response.is_read()) {
        const auto sectors = static_cast<SectorMask>(response.traffic.tag >> 32);
        const unsigned plane_bytes = response.traffic.plane_bytes;
        const Fill fill{slot_or_tag, sectors, plane_bytes ? plane_bytes : array_.count_sector_bytes(sectors)};
        copy_fill_data(fill, response);
        fill_responses_.add(cycle, 0, fill);
    } else {
        write_responses_.add(cycle, 0, slot_or_tag);
    }
    if (response.is_read() ? is_waiting_for_fill_ : is_waiting_for_write_)
        get_owner().schedule_wake_up(cycle);
}

// Copies the fill data before the fill's cycle, while it is still in the host CPU's cache. The sectors remain
// pending until that cycle, so nothing reads them. Dirty bytes are preserved.
void PixelCache::copy_fill_data(const Fill& fill, const MemoryRequest& response) {
    const int slot = fill.slot;
    const Line& line = lines_[slot];
    const unsigned offset = get_line_offset(response.get_address());
    if (!line.is_dirty() && !response.get_byte_enable_ptr()) {
        std::memcpy(get_line_data(slot) + offset, response.data.data(), response.get_data_length());
    } else {
        const unsigned sector_bytes = array_.get_sector_bytes();
        ByteMask fill_mask;
        for (SectorMask remaining = fill.sectors; remaining; remaining &= remaining - 1) {
            const unsigned first_byte = std::countr_zero(remaining) * sector_bytes;
            for (unsigned byte_index = first_byte; byte_index < first_byte + sector_bytes;
                 byte_index += mask_word_bytes)
                fill_mask.words[byte_index / mask_word_bytes] |=
                    make_low_bit_mask(static_cast<int>(sector_bytes)) << byte_index % mask_word_bytes;
        }
        for (std::size_t i = 0; i < fill_mask.words.size(); ++i)
            fill_mask.words[i] &= ~line.dirty_bytes.words[i];
        std::array<std::uint8_t, std::size_t{2} * max_request_bytes> aligned_data{};
        std::memcpy(&aligned_data[offset], response.data.data(), max_request_bytes);
        copy_with_mask(get_line_data(slot), aligned_data.data(), fill_mask);
    }
}

void PixelCache::complete_fill() {
    const auto [cycle, port, fill] = fill_responses_.pop();
    Line& line = lines_[fill.slot];
    line.pending_sectors &= ~fill.sectors;
    line.fill_ready_cycle = std::max(cycle, read_port_.get_next_free_cycle()) + hit_latency_;
    read_port_.reserve_cycles(cycle, fill.transferred_bytes);
    --pending_fill_count_;
}

void PixelCache::complete_write() {
    const int tag = write_responses_.pop().packet;
    --get_write_filter_entry(std::exchange(pending_write_ranges_[tag], {}).begin);
    free_tags_.push_back(tag);
    --pending_write_count_;
}

/// Marks the owner as blocked until the next fill response. Always returns false.
bool PixelCache::block_on_fill() {
    is_waiting_for_fill_ = true;
    get_owner().mark_blocked();
    if (!fill_responses_.empty()) get_owner().schedule_wake_up(fill_responses_.front().cycle);
    return false;
}

/// Marks the owner as blocked until the next write response. Always returns false.
bool PixelCache::block_on_write() {
    is_waiting_for_write_ = true;
    get_owner().mark_blocked();
    if (!write_responses_.empty()) get_owner().schedule_wake_up(write_responses_.front().cycle);
    return false;
}

}  // namespace trilife

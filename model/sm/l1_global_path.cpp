#include "model/sm/l1_global_path.h"

#include <fmt/format.h>

#include "base/errors.h"
#include "model/cache/sector_request.h"
#include "model/common/optional_link.h"
#include "model/functional/memory/atomics.h"
#include "model/functional/memory/global_memory.h"
#include "model/functional/rop/byte_mask.h"

namespace trilife {
namespace {

/// Returns true if all lanes of `access` apply an associative operation to the one buffer word in `line`.
bool can_aggregate_atomic(const CoalescedLine& line, const GlobalAccess& access) {
    return access.operation <= AtomicOperation::Xor && !access.is_image && line.lanes == access.lanes &&
           line.end - line.begin == 4;
}

/// Replaces `operations` by one operation with the same effect on memory.
void combine_atomic_operands(AtomicExtension::Operations& operations) {
    for (; operations.count > 1; --operations.count)
        operations.values[0] = compute_atomic_result(operations.operation, operations.values[0],
                                                     operations.values[operations.count - 1], 0);
}

/// Gives each of `lanes` the old value that it would read if the lanes accessed memory in ascending order.
void distribute_old_value(GlobalAccess& access, LaneMask lanes, std::uint32_t old_value) {
    for (; lanes; lanes &= lanes - 1) {
        const std::uint32_t operand = std::exchange(access.data[0].bits[std::countr_zero(lanes)], old_value);
        old_value = compute_atomic_result(access.operation, old_value, operand, 0);
    }
}

}  // namespace

L1GlobalPath::L1GlobalPath(const sc_core::sc_module_name& name, const L1Config& config, TagCache& cache,
                           Throughput& bandwidth)
    : Module(name),
      requests("requests", config.loads_and_stores),
      config_(config),
      cache_(cache),
      bandwidth_(bandwidth),
      tag_port_(config.tag_rate),
      tag_banks_(config.tag_banks, config.cache.line_bytes),
      is_cache_enabled_(config.cache.enabled),
      has_data_banks_(config.data_bank_conflicts),
      has_out_of_order_loads_(config.out_of_order_loads),
      line_bytes_(config.cache.line_bytes),
      sector_bytes_(config.cache.sector_bytes),
      hit_latency_(config.cache.compute_hit_latency()),
      max_request_count_(config.global_requests),
      coalescer_(line_bytes_, sector_bytes_) {
    memory.divert([this](Cycle cycle, Transaction&& response) { handle_response(cycle, *response); });
    requests.evaluator = [this](Ref<GlobalAccess>& access) {
        apply_global_load(*access, memory.get_memory_image());
    };
    owner_.get_resources().add_stage("l1_tags", {&config.tag_rate}, tag_port_);
    owner_.get_resources().add_buffer("global_requests", {&config.global_requests}, [this] {
        return request_count_ == max_request_count_ && !remaining_lines_.empty() &&
               (response_cycles_.empty() || response_cycles_.front() > owner_.now());
    });
}

// A test bench without global accesses may leave all three sockets unbound.
void L1GlobalPath::before_end_of_elaboration() {
    if (replies.get_base_port().bind_count() > 0) return;
    loop_back_if_unbound(replies, requests);
    if (memory.get_base_port().bind_count() > 0) return;
    unused_memory_ = std::make_unique<MemoryInput>("unused_memory", Link{1, 1});
    memory.bind(*unused_memory_);
}

void L1GlobalPath::serve_accesses() {
    is_waiting_for_response_ = false;
    while (true) {
        if (current_index_ == no_index) {
            if (!requests.peek() || !owner_.reached(get_next_look_up_cycle())) break;
            begin_access(requests.pop());
        }
        PendingAccess& pending = pending_accesses_[current_index_];
        while (!remaining_lines_.empty() &&
               (pending.is_cached ? try_read_line(remaining_lines_[0], pending)
                                  : try_bypass_line(remaining_lines_[0], pending)))
            remaining_lines_ = remaining_lines_.subspan(1);
        if (!remaining_lines_.empty()) break;
        end_access();
    }
    send_replies();
}

void L1GlobalPath::begin_access(Ref<GlobalAccess> access) {
    using enum GlobalAccess::Kind;
    const bool is_load = access->kind == Load || access->kind == EvaluatedLoad;
    if (access->cache_epoch > epoch_ || access->kind == Invalidate) {
        log_debug("invalidate all global lines");
        epoch_ = std::max(epoch_, access->cache_epoch);
        ++generation_;
        ++invalidations_;
    }
    if (access->kind != Invalidate) {
        remaining_lines_ = coalescer_.coalesce(*access);
        ++(is_load ? loads_ : access->kind == Store ? stores_ : atomics_);
        lane_bytes_ += std::popcount(access->lanes) * access->lane_bytes;
        update_capacity();
        idle_tag_slots_ = tag_banks_.count_idle_slots(remaining_lines_);
        reserve_data_passes(*access);
    }
    if (access->kind == Load) clear_load_data(*access);
    // Graphics workloads without global accesses never allocate these arrays.
    if (slot_states_.empty()) slot_states_.resize(cache_.get_array().get_slot_count());
    // The tags of all SMs exceed the host's caches. Prefetching overlaps the misses of a scattered access.
    for (const CoalescedLine& line : remaining_lines_)
        prefetch(&slot_states_[cache_.get_array().prefetch_tags(line.line_address)]);
    if (free_indices_.empty()) {
        free_indices_.push_back(static_cast<int>(pending_accesses_.size()));
        pending_accesses_.emplace_back();
    }
    current_index_ = free_indices_.back();
    free_indices_.pop_back();
    const bool is_cached = is_load && is_cache_enabled_ && !access->is_coherent;
    if (is_cached) cached_loads_.push(current_index_);
    const bool is_ordered = is_cached && (access->kind == Load || !has_out_of_order_loads_);
    pending_accesses_[current_index_] = {
        .access = std::move(access), .pending_count = 1, .is_cached = is_cached, .is_ordered = is_ordered};
    accesses_probe_.set(owner_.now(), ++pending_access_count_);
}

void L1GlobalPath::resize_cache() {
    shared_memory_bytes_ = shared_array_->shared_memory_bytes;
    const int way_bytes = config_.cache.size / config_.cache.ways;
    const int free_way_count = (config_.unified_size - shared_memory_bytes_) / way_bytes;
    cache_.set_usable_way_count(shared_memory_bytes_ > 0 ? std::clamp(free_way_count, 1, config_.cache.ways())
                                                         : config_.cache.ways());
}

void L1GlobalPath::reserve_data_passes(const GlobalAccess& access) {
    if (!has_data_banks_ && shared_memory_bytes_ == 0) return;
    unsigned bytes = 0;
    for (const CoalescedLine& line : remaining_lines_) bytes += std::popcount(line.sectors) * sector_bytes_;
    if (has_data_banks_ && bytes > 0)
        idle_data_bytes_ =
            std::max(count_data_passes(access, remaining_lines_) * l1_pass_bytes, bytes) - bytes;
    if (shared_memory_bytes_ == 0) return;
    shared_array_->serve_shared_requests();
    const Cycle start_cycle = shared_array_->reserve_cycles(
        owner_.now(), divide_round_up(Cycle{bytes + idle_data_bytes_}, config_.bandwidth()));
    shared_wait_cycles_ += start_cycle - owner_.now();
    bandwidth_.reserve_cycles(start_cycle, 0);
}

void L1GlobalPath::end_access() {
    Cycle end_cycle = owner_.now() + 1;
    if (idle_tag_slots_ > 0 || idle_data_bytes_ > 0) {
        const Cycle conflict_end_cycle =
            std::max(tag_port_.reserve_cycles(last_look_up_cycle_, std::exchange(idle_tag_slots_, 0)),
                     bandwidth_.reserve_cycles(last_look_up_cycle_, std::exchange(idle_data_bytes_, 0)));
        conflict_cycles_ += std::max<Cycle>(conflict_end_cycle - last_look_up_end_cycle_, 0);
        owner_.busy_until(conflict_end_cycle);
        end_cycle = conflict_end_cycle + (pending_accesses_[current_index_].is_cached ? hit_latency_ : 0);
    }
    complete_part(std::exchange(current_index_, no_index), end_cycle);
}

L1GlobalPath::SlotState& L1GlobalPath::get_slot_state(int slot, Address line_address) {
    SlotState& state = slot_states_[slot];
    if (state.generation != generation_ || state.line_address != line_address)
        state = {line_address, generation_};
    return state;
}

// A hit sends nothing, so it reserves its future cycle without waiting for it.
bool L1GlobalPath::try_read_line(const CoalescedLine& line, PendingAccess& pending) {
    const bool needs_data = pending.access->kind == GlobalAccess::Kind::Load;
    const bool reads_data_array = needs_data || cache_.is_checking_stale_reads();
    int slot = cache_.get_array().find(line.line_address);
    SectorMask missing_sectors = line.sectors;
    if (slot != CacheArray::no_slot) {
        const SlotState& state = get_slot_state(slot, line.line_address);
        missing_sectors &= ~(needs_data ? state.data_sectors : state.valid_sectors);
        // A sector that hits may still be in flight for an earlier load.
        pending.is_ordered |= missing_sectors != line.sectors && state.last_fill_load > retired_load_count_;
    }
    Ref<MemoryRequest> fill;
    if (missing_sectors) {
        if (!poll_send_ready()) return false;
        if (slot == CacheArray::no_slot) {
            if ((slot = cache_.try_allocate_line(line.line_address)) == CacheArray::no_slot) return false;
            slot_states_[slot] = {line.line_address, generation_};
        }
        slot_states_[slot].valid_sectors |= missing_sectors;
        slot_states_[slot].last_fill_load = retired_load_count_ + cached_loads_.size();
        if (needs_data) slot_states_[slot].data_sectors |= missing_sectors;
        fill = make_load_request(line.line_address, missing_sectors, 0);
        fill->traffic.timing_only = !reads_data_array;
        send_request(fill, pending);
    }
    cache_.record_read(slot, fill ? fill->traffic.useful_bytes : 0);
    pending.ready_cycle = std::max(pending.ready_cycle, reserve_look_up(line) + hit_latency_);
    if (reads_data_array) {
        data_reads_.emplace(line.line_address, line.lanes, slot, std::move(fill));
        ++pending.read_count;
    }
    return true;
}

bool L1GlobalPath::try_bypass_line(const CoalescedLine& line, PendingAccess& pending) {
    if (!poll_send_ready()) return false;
    // A coherent load also invalidates, so that a later load of the same address cannot return an older
    // value.
    if (const int slot = cache_.get_array().find(line.line_address); slot != CacheArray::no_slot) {
        SlotState& state = get_slot_state(slot, line.line_address);
        state.valid_sectors &= ~line.sectors;
        state.data_sectors &= ~line.sectors;
    }
    const GlobalAccess& access = *pending.access;
    const unsigned lane_bytes = std::popcount(line.lanes) * access.lane_bytes;
    Ref<MemoryRequest> request;
    if (access.kind == GlobalAccess::Kind::Store) {
        request = make_store_request(line, access);
        cache_.record_write(cache_.get_array().count_sector_bytes(line.sectors));
    } else if (access.kind == GlobalAccess::Kind::Atomic) {
        request = make_atomic_request(line, access);
    } else {
        const bool needs_data = access.kind == GlobalAccess::Kind::Load;
        request = make_load_request(line.line_address, line.sectors, needs_data ? line.lanes : 0);
        request->traffic.timing_only = !needs_data;
        cache_.record_read(CacheArray::no_slot, request->traffic.useful_bytes);
    }
    request->traffic.useful_bytes = std::min<unsigned>(lane_bytes, line.end - line.begin);
    send_request(std::move(request), pending);
    pending.ready_cycle = std::max(pending.ready_cycle, reserve_look_up(line));
    return true;
}

Ref<MemoryRequest> L1GlobalPath::make_load_request(Address line_address, SectorMask sectors, LaneMask lanes) {
    return make_sector_request(memory, tlm::TLM_READ_COMMAND, line_address, sectors, sector_bytes_,
                               Client::Global, make_request_tag(lanes));
}

Ref<MemoryRequest> L1GlobalPath::make_store_request(const CoalescedLine& line, const GlobalAccess& access) {
    const Address address = line.line_address + line.begin;
    const unsigned length = line.end - line.begin;
    Ref<MemoryRequest> request = memory.make_write(address, length, Client::Global, make_request_tag(0));
    store_lanes(access, line.lanes, address, {request->data.data(), length});
    if (line.is_contiguous) return request;
    request->use_byte_enables();
    std::memset(request->byte_enables.data(), TLM_BYTE_DISABLED, length);
    for (LaneMask lanes = line.lanes; lanes; lanes &= lanes - 1) {
        const Address lane_address = access.addresses[std::countr_zero(lanes)];
        const Address begin = std::max(lane_address, address);
        const Address end = std::min(lane_address + access.lane_bytes, address + length);
        std::memset(&request->byte_enables[begin - address], TLM_BYTE_ENABLED, end - begin);
    }
    return request;
}

Ref<MemoryRequest> L1GlobalPath::make_atomic_request(const CoalescedLine& line, const GlobalAccess& access) {
    const Address address = line.line_address + line.begin;
    Ref<AtomicExtension> extension = atomic_pool_.allocate();
    AtomicExtension::Operations& operations = extension->operations;
    operations.operation = access.operation;
    operations.returns_values = access.returns_value;
    operations.count = 0;
    for (LaneMask lanes = line.lanes; lanes; lanes &= lanes - 1, ++operations.count) {
        const int lane = std::countr_zero(lanes);
        operations.offsets[operations.count] =
            static_cast<std::uint8_t>(get_atomic_word_address(access.addresses[lane]) - address);
        operations.values[operations.count] = access.data[0].bits[lane];
        operations.comparands[operations.count] = access.data[1].bits[lane];
    }
    if (config_.aggregate_atomics && operations.count > 1 && can_aggregate_atomic(line, access)) {
        combine_atomic_operands(operations);
        ++aggregated_atomics_;
    }
    Ref<MemoryRequest> request = memory.make_request(tlm::TLM_IGNORE_COMMAND, address, line.end - line.begin,
                                                     Client::Global, make_request_tag(line.lanes));
    AtomicExtension::attach(std::move(extension), *request);
    return request;
}

Cycle L1GlobalPath::get_next_look_up_cycle() const {
    return std::max({owner_.now(), tag_port_.get_next_free_cycle(), bandwidth_.get_next_free_cycle()});
}

Cycle L1GlobalPath::reserve_look_up(const CoalescedLine& line) {
    const Cycle start_cycle = get_next_look_up_cycle();
    const unsigned sector_count = std::popcount(line.sectors);
    ++lines_;
    sectors_ += sector_count;
    const Cycle tag_end_cycle = tag_port_.reserve_cycles(start_cycle);
    const Cycle end_cycle =
        std::max(tag_end_cycle, bandwidth_.reserve_cycles(start_cycle, sector_count * sector_bytes_));
    owner_.busy_until(end_cycle);
    last_look_up_cycle_ = start_cycle;
    return last_look_up_end_cycle_ = end_cycle;
}

// Returns true if a request can be sent in this cycle. Otherwise the owner is stepped when it may be
// possible.
bool L1GlobalPath::poll_send_ready() {
    if (!owner_.reached(get_next_look_up_cycle())) return false;
    for (; !response_cycles_.empty() && response_cycles_.front() <= owner_.now(); --request_count_)
        response_cycles_.pop_front();
    if (request_count_ < max_request_count_) return memory.ready();
    owner_.mark_blocked();
    is_waiting_for_response_ = response_cycles_.empty();
    if (!is_waiting_for_response_) owner_.schedule_wake_up(response_cycles_.front());
    return false;
}

void L1GlobalPath::send_request(Ref<MemoryRequest> request, PendingAccess& pending) {
    if (pending.access->is_image) request->traffic.element_bytes = pending.access->lane_bytes;
    ++pending.pending_count;
    ++request_count_;
    ++sent_requests_;
    requests_probe_.add(owner_.now(), 1);
    memory.send(std::move(request), 0);
}

// This runs before `cycle`, so it changes nothing that a step uses before that cycle.
void L1GlobalPath::handle_response(Cycle cycle, const tlm::tlm_generic_payload& response) {
    memory.check_response(response);
    const std::uint64_t tag = get_traffic_extension(response).tag;
    const auto index = static_cast<int>(tag & 0xffffffff);
    auto lanes = static_cast<LaneMask>(tag >> 32);
    GlobalAccess& access = *pending_accesses_[index].access;
    if (const AtomicExtension* atomic = AtomicExtension::find(response)) {
        pending_accesses_[index].is_ignored |= !atomic->is_executed;
        if (atomic->operations.count == 1) {
            distribute_old_value(access, lanes, atomic->operations.values[0]);
        } else {
            for (int i = 0; lanes; lanes &= lanes - 1)
                access.data[0].bits[std::countr_zero(lanes)] = atomic->operations.values[i++];
        }
    } else if (lanes) {
        load_lanes(access, lanes, response.get_address(),
                   {response.get_data_ptr(), response.get_data_length()});
    }
    response_cycles_.push(cycle);
    requests_probe_.add(cycle, -1);
    if (is_waiting_for_response_) owner_.schedule_wake_up(cycle);
    complete_part(index, cycle + hit_latency_);
}

void L1GlobalPath::complete_part(int index, Cycle cycle) {
    PendingAccess& pending = pending_accesses_[index];
    pending.ready_cycle = std::max(pending.ready_cycle, cycle);
    if (--pending.pending_count > 0) return;
    if (!pending.is_ordered) unordered_replies_.add(pending.ready_cycle, index, index);
    if (!pending.is_ordered || cached_loads_.front() == index) owner_.schedule_wake_up(pending.ready_cycle);
}

void L1GlobalPath::send_replies() {
    retire_cached_loads();
    while (!unordered_replies_.empty() && owner_.reached(unordered_replies_.front().cycle) &&
           replies.ready()) {
        const int index = unordered_replies_.pop().packet;
        send_reply(index);
        if (pending_accesses_[index].is_cached)
            retire_cached_loads();
        else
            free_access(index);
    }
}

void L1GlobalPath::retire_cached_loads() {
    for (; !cached_loads_.empty(); ++retired_load_count_) {
        PendingAccess& load = pending_accesses_[cached_loads_.front()];
        if (load.is_ordered ? load.pending_count > 0 || !owner_.reached(load.ready_cycle) || !replies.ready()
                            : !load.has_replied)
            return;
        for (; load.read_count > 0; --load.read_count) read_data_array(data_reads_.pop(), *load.access);
        if (load.is_ordered) send_reply(cached_loads_.front());
        free_access(cached_loads_.pop());
    }
}

void L1GlobalPath::send_reply(int index) {
    PendingAccess& pending = pending_accesses_[index];
    if (pending.is_ignored)
        throw SimulationError(fmt::format(
            "{}: the target ignored the atomic operation; only the L2 executes atomics", memory.name()));
    pending.has_replied = true;
    // The stale-read check needs the access until it retires.
    if (pending.read_count > 0)
        replies.send(pending.access);
    else
        replies.send(std::move(pending.access));
}

void L1GlobalPath::free_access(int index) {
    pending_accesses_[index].access = nullptr;
    free_indices_.push_back(index);
    accesses_probe_.set(owner_.now(), --pending_access_count_);
}

void L1GlobalPath::read_data_array(const DataRead& read, GlobalAccess& access) {
    if (data_array_.empty()) data_array_.resize(slot_states_.size() * line_bytes_);
    std::uint8_t* line_data = &data_array_[std::size_t{line_bytes_} * read.slot];
    if (const MemoryRequest* fill = read.fill.get()) {
        std::uint8_t* destination = line_data + (fill->get_address() - read.line_address);
        if (const std::uint8_t* enables = fill->get_byte_enable_ptr())
            copy_enabled_bytes(destination, fill->get_data_ptr(), enables, fill->get_data_length());
        else
            std::memcpy(destination, fill->get_data_ptr(), fill->get_data_length());
    }
    if (access.kind == GlobalAccess::Kind::Load)
        load_lanes(access, read.lanes, read.line_address, {line_data, line_bytes_});
    else
        check_not_stale(read, access, line_data);
}

// An evaluated load took its values from the memory image, so it is exact only if the cache has the same
// bytes.
void L1GlobalPath::check_not_stale(const DataRead& read, const GlobalAccess& access,
                                   const std::uint8_t* line_data) {
    const std::uint8_t* current_data = &memory.get_memory_image()[read.line_address];
    for (LaneMask lanes = read.lanes; lanes; lanes &= lanes - 1)
        for (unsigned i = 0; i < access.lane_bytes; ++i)
            if (const Address offset = access.addresses[std::countr_zero(lanes)] + i - read.line_address;
                offset < line_bytes_ && line_data[offset] != current_data[offset])
                cache_.throw_stale_read_error(read.line_address + offset);
}

}  // namespace trilife

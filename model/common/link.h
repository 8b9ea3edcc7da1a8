#pragma once

#include <functional>
#include <string>

#include "base/fifo.h"
#include "model/common/link_parameters.h"
#include "model/common/unit.h"

namespace trilife {

/// One end of a point-to-point link with credit-based flow control. It must be declared in or below a Unit,
/// its owner. Unless documented otherwise, call the methods of its subclasses only from the owner's `step`.
///
/// The receiver has `Link::depth` credits. A packet consumes one when it leaves the sender, and arrives
/// `Link::latency` receiver cycles later. The credit returns to the sender `Link::latency` cycles after the
/// receiver removes the packet. If no credit is available, the packet waits at the sender, which is not ready
/// until the packet has left. Packets are never dropped, reordered or duplicated.
class LinkEnd {
public:
    Unit& get_owner() const { return owner_; }

    /// For the deadlock report: describes what is pending at this end, or returns an empty string.
    virtual std::string describe_pending_work() const = 0;

protected:
    explicit LinkEnd(const sc_core::sc_object& socket)
        : owner_(Unit::get_enclosing_unit(socket)), clock_(owner_.get_clock()), socket_(socket) {}
    virtual ~LinkEnd() = default;

    const char* get_socket_name() const { return socket_.name(); }
    const Clock& get_clock() const { return clock_; }

private:
    Unit& owner_;
    const Clock clock_;  // A copy of the owner's, which saves two host cache misses per packet.
    const sc_core::sc_object& socket_;
};

/// Returns the deadlock report of `context`: a line for each non-empty `Unit::describe_pending_responses` and
/// `LinkEnd::describe_pending_work`.
std::string format_deadlock_report(const SimulationContext& context = SimulationContext::get_default());

/// The sending end: a register that holds one packet until the receiver has a credit for it.
class Outbox : public LinkEnd {
public:
    /// Returns true if a packet may be sent in this cycle. Otherwise it marks the owner as blocked and
    /// schedules a wake-up for the first cycle in which sending is possible; the owner keeps its packet and
    /// retries then.
    bool ready() {
        if (next_free_cycle_ <= get_owner().now()) return true;
        is_waiting_ = true;
        get_owner().mark_blocked();
        get_owner().schedule_wake_up(next_free_cycle_);
        return false;
    }

    /// Returns true if `ready` has failed since the last packet was sent. It has no side effects.
    bool is_waiting() const { return is_waiting_; }

    std::string describe_pending_work() const override;

protected:
    using LinkEnd::LinkEnd;

    /// Occupies the register until `beats` cycles after the receiver accepts the packet, and returns the
    /// timing annotation for `now()`. Throws `std::logic_error` if the register is occupied.
    sc_core::sc_time begin_send(Cycle beats) {
        if (next_free_cycle_ > get_owner().now()) [[unlikely]]
            throw_not_ready();
        next_free_cycle_ = never;
        beats_ = beats;
        is_waiting_ = false;
        sent_cycle_ = get_owner().now();
        sent_time_ = get_clock().cycles_to_time(sent_cycle_);
        return time_to_delay(sent_time_);
    }

    /// Records that the receiver accepts the packet at `delay`, and wakes the owner if `ready` has failed.
    void handle_acceptance(const sc_core::sc_time& delay) {
        const Time time = delay_to_time(delay);
        next_free_cycle_ = (time <= sent_time_ ? sent_cycle_ : get_clock().time_to_cycles(time)) + beats_;
        if (is_waiting_) get_owner().schedule_wake_up(next_free_cycle_);
    }

    /// Limits the run-ahead of the owner's stepper to the latency of the credits from `receiver`, or to one
    /// cycle if `receiver` is a third-party model. Called at the end of elaboration.
    void set_peer(const sc_core::sc_interface* receiver);

    const char* get_receiver_name() const { return receiver_ ? receiver_->name() : "its receiver"; }

private:
    [[noreturn]] void throw_not_ready() const;

    Cycle next_free_cycle_ = 0;
    Cycle beats_ = 0;
    Cycle sent_cycle_ = 0;
    Time sent_time_ = 0;
    bool is_waiting_ = false;
    const sc_core::sc_object* receiver_ = nullptr;
};

/// The part of a receiving end that does not depend on the packets' type.
class InboxBase : public LinkEnd {
public:
    const Link& get_link() const { return link_; }
    /// Returns true if every credit is held by a packet that the owner has not released.
    bool is_full() const { return get_credit_count() == 0; }

    /// Returns the number of cycles for which packets have waited at the sender for a credit.
    Cycle get_credit_stall_cycles() const { return credit_stall_cycles_; }
    /// Returns the number of those cycles in which the receiver, one latency later, had no packet. A deeper
    /// queue removes these stalls, whereas the others are back-pressure from the receiver.
    Cycle get_underflow_cycles() const { return underflow_cycles_; }

protected:
    InboxBase(const sc_core::sc_object& socket, Link link);

    /// Limits the run-ahead of the owner's stepper to the link's latency, unless `sender` shares that
    /// stepper.
    void set_peer(const sc_core::sc_interface* sender);

    int get_credit_count() const { return free_credit_count_ + static_cast<int>(returning_credits_.size()); }

    /// Consumes a credit for a packet that is offered in `cycle`, and returns the cycle in which the packet
    /// leaves the sender. Requires `!is_full()`.
    Cycle acquire_credit(Cycle cycle) {
        if (!returning_credits_.empty() && returning_credits_.back() <= cycle) {
            free_credit_count_ += static_cast<int>(returning_credits_.size());
            returning_credits_.clear();
        }
        if (free_credit_count_ == 0) return acquire_returning_credit(cycle);
        --free_credit_count_;
        return cycle;
    }
    /// Like `acquire_credit`, for the oldest credit in `returning_credits_`.
    Cycle acquire_returning_credit(Cycle cycle);

    /// Counts the release of a packet in `cycle`, and sends its credit.
    void return_credit(Cycle cycle) {
        returning_credits_.push(cycle + link_.latency);
        if (++released_count_ == first_delayed_sequence_) [[unlikely]]
            count_first_delayed_packet();
    }

    const Link link_;
    int free_credit_count_;          // Credits that had returned when the last packet was offered.
    Fifo<Cycle> returning_credits_;  // The cycle in which each credit in flight reaches the sender.
    Probe occupancy_probe_;

private:
    /// A packet that waited for a credit, and whose predecessor the receiver has not released.
    struct DelayedPacket {
        std::uint64_t sequence;  // The number of packets that precede it.
        Cycle offered_cycle, sent_cycle;
    };

    void count_first_delayed_packet();
    /// Counts the underflow before `packet`. The credit of its predecessor is the last in flight.
    void count_underflow(const DelayedPacket& packet);

    std::uint64_t released_count_ = 0;
    std::uint64_t first_delayed_sequence_ = 0;  // At most `released_count_` if no packet is delayed.
    Cycle credit_stall_cycles_ = 0, underflow_cycles_ = 0;
    Fifo<DelayedPacket> delayed_packets_;
};

/// The receiving end: a finite queue.
template <class T>
class Inbox : public InboxBase {
public:
    /// Returns the first packet if it has arrived. Otherwise it returns null, and the owner is stepped when
    /// one arrives. A packet that the owner leaves in the queue causes no further step.
    T* peek() {
        return !queue_.empty() && get_owner().reached(queue_.front().arrival_cycle) ? &queue_.front().packet
                                                                                    : nullptr;
    }

    /// Removes and returns the first packet, and calls `release_credit`. Requires a successful `peek`.
    T pop() {
        T packet = std::move(queue_.front().packet);
        discard_packet();
        return packet;
    }
    /// Like `pop`, but destroys the packet without moving it.
    void discard_packet() {
        queue_.pop_front();
        release_credit();
    }

    /// Delivers packets to `receive` instead of the queue behind `peek`; an empty function restores the
    /// queue. `receive` gets the arrival cycle and the packet. It is called before that cycle, usually from
    /// the sender's step, so it may only store the packet and call `schedule_wake_up`. The owner must call
    /// `release_credit` once per packet.
    void divert(std::function<void(Cycle, T&&)> receive) { receive_callback_ = std::move(receive); }

    /// Returns one credit to the sender, which wakes the sender if it is waiting for one.
    void release_credit() {
        occupancy_probe_.add(get_owner().now(), -1);
        return_credit(get_owner().now());
        if (!held_packets_.empty()) accept_held_packet();
    }

    std::string describe_pending_work() const override {
        const auto packet_count = link_.depth - get_credit_count();
        return packet_count
                   ? std::string(get_socket_name()) + " holds " + std::to_string(packet_count) + " packets"
                   : "";
    }

protected:
    using InboxBase::InboxBase;

    /// Takes ownership of a packet that the sender offers at `delay`. If a credit is free or in flight, it
    /// advances `delay` to when the packet leaves the sender and returns true. Otherwise it holds the packet
    /// and returns false, and a later `release_credit` calls `notify_deferred_acceptance`.
    [[gnu::always_inline]] bool try_accept(T&& packet, sc_core::sc_time& delay) {
        Cycle cycle = get_clock().time_to_cycles(delay_to_time(delay));
        if (is_full()) {
            held_packets_.emplace(cycle, std::move(packet));
            return false;
        }
        if (const Cycle credit_cycle = acquire_credit(cycle); credit_cycle > cycle) {
            cycle = credit_cycle;
            delay = time_to_delay(get_clock().cycles_to_time(cycle));
        }
        deliver_packet(cycle, std::move(packet));
        return true;
    }

    /// Returns true if an offered packet waits for a credit.
    bool has_held_packet() const { return !held_packets_.empty(); }

private:
    struct Entry {
        Cycle arrival_cycle;
        T packet;
    };

    /// Notifies the sender that `packet`, for which `try_accept` returned false, leaves at `delay`.
    virtual void notify_deferred_acceptance(T& packet, sc_core::sc_time delay) = 0;

    [[gnu::noinline]] void accept_held_packet() {
        Entry entry = held_packets_.pop();
        const Cycle cycle = acquire_returning_credit(entry.arrival_cycle);
        notify_deferred_acceptance(entry.packet, time_to_delay(get_clock().cycles_to_time(cycle)));
        deliver_packet(cycle, std::move(entry.packet));
    }

    [[gnu::always_inline]] void deliver_packet(Cycle sent_cycle, T&& packet) {
        const Cycle arrival_cycle = sent_cycle + link_.latency;
        occupancy_probe_.add(arrival_cycle, 1);
        if (receive_callback_) return receive_callback_(arrival_cycle, std::move(packet));
        if (queue_.empty()) get_owner().schedule_wake_up(arrival_cycle);
        queue_.emplace(arrival_cycle, std::move(packet));
    }

    Fifo<Entry> queue_;
    std::function<void(Cycle, T&&)> receive_callback_;
    Fifo<Entry> held_packets_;  // Packets without a credit: at most one blocking and one non-blocking call.
};

}  // namespace trilife

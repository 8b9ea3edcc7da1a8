#include "model/common/link.h"

#include <fmt/format.h>

#include <bit>

namespace trilife {

std::string format_deadlock_report(const SimulationContext& context) {
    std::string text;
    for (const Unit* unit : context.find_all<Unit>())
        if (const std::string description = unit->describe_pending_responses(); !description.empty())
            text += fmt::format("  {} waits for {}\n", unit->name(), description);
    for (const LinkEnd* link_end : context.find_all<LinkEnd>())
        if (const std::string line = link_end->describe_pending_work(); !line.empty())
            text += "  " + line + "\n";
    return text;
}

std::string Outbox::describe_pending_work() const {
    return next_free_cycle_ == never
               ? fmt::format("{} waits for a credit from {}", get_socket_name(), get_receiver_name())
               : "";
}

void Outbox::set_peer(const sc_core::sc_interface* receiver) {
    receiver_ = dynamic_cast<const sc_core::sc_object*>(receiver);
    const auto* inbox = dynamic_cast<const InboxBase*>(receiver);
    // A third-party model may respond with zero latency.
    if (!inbox) return get_owner().get_stepper().limit_run_ahead(1);
    if (&inbox->get_owner().get_stepper() == &get_owner().get_stepper()) return;
    const double clock_ratio =
        get_owner().get_clock().get_megahertz() / inbox->get_owner().get_clock().get_megahertz();
    get_owner().get_stepper().limit_run_ahead(static_cast<Cycle>(inbox->get_link().latency * clock_ratio));
}

void Outbox::throw_not_ready() const {
    throw std::logic_error(std::string(get_socket_name()) + " sent a packet while it was not ready");
}

InboxBase::InboxBase(const sc_core::sc_object& socket, Link link)
    : LinkEnd(socket),
      link_(link),
      free_credit_count_(link.depth),
      occupancy_probe_((std::string(socket.basename()) + "_depth").c_str(),
                       static_cast<int>(std::bit_width(static_cast<unsigned>(link.depth)))) {
    if (link.depth < 1 || link.latency < 1)
        throw std::logic_error(std::string(socket.name()) + " needs a depth and a latency of at least 1");
}

Cycle InboxBase::acquire_returning_credit(Cycle cycle) {
    const Cycle sent_cycle = std::max(cycle, returning_credits_.front());
    if (sent_cycle > cycle) {
        credit_stall_cycles_ += sent_cycle - cycle;
        const int unreleased_count = link_.depth - get_credit_count();
        const DelayedPacket packet{released_count_ + unreleased_count, cycle, sent_cycle};
        if (unreleased_count == 0) {
            count_underflow(packet);
        } else {
            delayed_packets_.push(packet);
            first_delayed_sequence_ = delayed_packets_.front().sequence;
        }
    }
    returning_credits_.pop_front();
    return sent_cycle;
}

void InboxBase::count_first_delayed_packet() {
    count_underflow(delayed_packets_.pop());
    if (!delayed_packets_.empty()) first_delayed_sequence_ = delayed_packets_.front().sequence;
}

void InboxBase::count_underflow(const DelayedPacket& packet) {
    // A packet that is sent in this cycle arrives when the receiver releases the predecessor.
    const Cycle deadline = returning_credits_.back() - 2 * Cycle{link_.latency};
    underflow_cycles_ += std::max<Cycle>(packet.sent_cycle - std::max(packet.offered_cycle, deadline), 0);
}

void InboxBase::set_peer(const sc_core::sc_interface* sender) {
    const auto* outbox = dynamic_cast<const Outbox*>(sender);
    if (!outbox || &outbox->get_owner().get_stepper() != &get_owner().get_stepper())
        get_owner().get_stepper().limit_run_ahead(link_.latency);
}

}  // namespace trilife

#pragma once

#include "model/common/sockets.h"
#include "model/functional/packets/rop_packets.h"

namespace trilife {

/// Queues the front end's clears, resolves and flushes until the preceding draws have completed, sends them
/// to all ROPs, and counts their acknowledgements.
class RopCommandBroadcaster {
public:
    RopCommandBroadcaster(ModuleArray<Output<RopCommand>>& outputs,
                          ModuleArray<Input<RopDone>>& acknowledgements)
        : outputs_(outputs), acknowledgements_(acknowledgements) {}

    void add_command(const RopCommand& command, std::uint64_t preceding_draw_count) {
        queue_.push({command, preceding_draw_count});
        needs_flush_ = command.kind != RopCommand::Kind::Flush;
    }

    /// Sends the commands that follow at most `completed_draw_count` draws, while every ROP's link is ready.
    /// Returns true if it sent any.
    bool send_commands(std::uint64_t completed_draw_count) {
        for (bool has_sent = false;; has_sent = true, queue_.pop_front()) {
            if (queue_.empty() || queue_.front().preceding_draw_count > completed_draw_count) return has_sent;
            for (auto& output : outputs_)
                if (!output.ready()) return has_sent;
            for (auto& output : outputs_) output.send(queue_.front().command);
            pending_acknowledgement_count_ += outputs_.size();
        }
    }

    void receive_acknowledgements() {
        for (auto& input : acknowledgements_)
            for (; input.peek(); --pending_acknowledgement_count_) input.discard_packet();
    }

    int get_pending_acknowledgement_count() const { return pending_acknowledgement_count_; }

    int get_queued_command_count() const { return static_cast<int>(queue_.size()); }
    bool is_idle() const { return queue_.empty() && pending_acknowledgement_count_ == 0; }

    void record_draw() { needs_flush_ = true; }
    /// Returns true if a draw, clear or resolve has been issued since the last flush.
    bool needs_flush() const { return needs_flush_; }

private:
    struct QueuedCommand {
        RopCommand command;
        std::uint64_t preceding_draw_count = 0;
    };

    ModuleArray<Output<RopCommand>>& outputs_;
    ModuleArray<Input<RopDone>>& acknowledgements_;
    Fifo<QueuedCommand> queue_;
    int pending_acknowledgement_count_ = 0;
    bool needs_flush_ = false;
};

}  // namespace trilife

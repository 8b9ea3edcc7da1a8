#pragma once

#include <bitset>
#include <boost/container/static_vector.hpp>
#include <span>
#include <vector>

#include "model/functional/executor/spin_detector.h"
#include "model/hw/lanes.h"

namespace trilife {

class WarpMemoryPort;
struct LaunchContext;

/// Holds the diverged lanes and the addresses at which they resume. The lowest address is on top.
class ReconvergenceStack {
public:
    struct Entry {
        std::uint32_t address;
        LaneMask lanes;
    };

    bool empty() const { return entries_.empty(); }
    void clear() { entries_.clear(); }
    std::span<const Entry> get_entries() const { return {entries_.data(), entries_.size()}; }
    const Entry& top() const { return entries_.back(); }

    Entry pop() {
        const Entry entry = top();
        entries_.pop_back();
        return entry;
    }

    void push(std::uint32_t address, LaneMask lanes) {
        if (!lanes) return;
        auto position = entries_.end();
        while (position != entries_.begin() && position[-1].address <= address) --position;
        if (position != entries_.end() && position->address == address)
            position->lanes |= lanes;
        else
            entries_.insert(position, {address, lanes});
    }

    void retain_lanes(LaneMask lanes) {
        for (auto entry = entries_.begin(); entry != entries_.end();)
            entry = (entry->lanes &= lanes) != 0 ? entry + 1 : entries_.erase(entry);
    }

private:
    boost::container::static_vector<Entry, warp_size> entries_;
};

/// The values that shaders read from special registers.
struct WarpLocation {
    std::uint32_t warp = 0, sm = 0, warps_per_sm = 1, sm_count = 1;
};

/// The state of a warp between two calls of the `Executor`.
struct WarpState {
    /// The position at which a segment ended.
    enum class Pause : std::uint8_t {
        Instruction,  ///< Before the instruction at `pc`, which is blocked or exceeds the budget.
        Barrier,      ///< After a barrier, which the caller must complete.
        Fence,        ///< After a memory fence, which the caller must complete.
    };

    LaneMask lanes = all_lanes;       ///< The lanes active at launch, including helper lanes.
    LaneMask live_lanes = all_lanes;  ///< The lanes that are not helper lanes. A discard clears bits.
    Lanes* outputs = nullptr;         ///< Points to `ShaderHeader::output_row_count` rows.
    /// If not null, receives each lane's count of arithmetic results that are NaN or infinite.
    Lanes* non_finite_counts = nullptr;
    WarpLocation location;
    // Only shaders with the corresponding instructions need the following members.
    const LaunchContext* context = nullptr;
    WarpMemoryPort* memory = nullptr;
    std::span<const std::uint32_t> stage_inputs;
    std::span<std::uint32_t> stage_outputs, shared_memory;

    // Only the `Executor` writes the members below.
    std::uint32_t pc = 0;
    LaneMask active_lanes = 0;
    Pause pause = Pause::Instruction;
    // The loads and atomics that `WarpMemoryPort::submit_access` has deferred, and their destinations.
    int pending_access_count = 0, pending_shared_atomic_count = 0;
    std::bitset<max_registers> pending_registers;
    // The warp owns its registers, inputs and local memory from its first pause. Until then, `rows` is empty.
    std::vector<Lanes> rows, local_memory;
    SpinDetector spin_detector;
    ReconvergenceStack stack;

    bool is_done() const { return active_lanes == 0; }
    std::span<std::uint8_t> get_shared_bytes() const {
        return {reinterpret_cast<std::uint8_t*>(shared_memory.data()), shared_memory.size_bytes()};
    }
};

/// The execution trace of one segment, which is one call of `Executor::start` or `Executor::resume`. The
/// warp's timing depends only on this record.
struct WarpRecord {
    /// The instruction range [`first`, `end`), executed sequentially by the same lanes. A memory access whose
    /// guard is false in all lanes is a run without lanes.
    struct Run {
        std::uint32_t first, end;
        LaneMask lanes;
        LaneMask taken_lanes;  ///< If the last instruction is a Branch, the lanes that took it.
    };

    /// The lanes that access the same byte address (LoadConstant) or word index (LoadLocal, StoreLocal). An
    /// instruction records one access per distinct address among its active lanes.
    struct Access {
        static constexpr std::uint32_t out_of_range = ~std::uint32_t{0};

        std::uint32_t address;
        LaneMask lanes;
    };

    std::vector<Run> runs;
    std::vector<Access> accesses;
    std::uint64_t instruction_count = 0;
};

}  // namespace trilife

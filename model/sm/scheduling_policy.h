#pragma once

#include <bit>
#include <concepts>
#include <variant>

#include "base/plug_ins.h"
#include "model/sm/sm_config.h"

namespace trilife {

/// A bit mask with one bit per warp of a scheduler.
using WarpMask = std::uint64_t;

constexpr WarpMask make_warp_mask(int warp) {
    return WarpMask{1} << warp;
}

/// Base class of the built-in policies. A policy defines `pick`, which selects one warp from a mask, and
/// redefines the hooks below that it needs.
struct PolicyBase {
    /// Returns the subset of `ready` that may be passed to `pick`.
    WarpMask admit(WarpMask ready) { return ready; }
    void launched(int /*warp*/, WarpMask /*resident_warps*/) {}
    void issued(int /*warp*/) {}
    /// A shortcut for `pick` and `issued` in the cycle after `warp` has issued. It may always return false.
    bool try_issue_again(int /*warp*/, WarpMask /*ready*/) { return false; }
    /// Called when the warp starts to wait for a shared unit, or exits.
    void suspended(int /*warp*/) {}
    /// Called when the warp spins. A policy that prefers old warps must not let it starve a lock's owner.
    void yielded(int /*warp*/, WarpMask /*resident_warps*/) {}
};

/// Selects the first candidate after the most recently issued warp.
class LooseRoundRobin : public PolicyBase {
public:
    int pick(WarpMask warps) const {
        return (next_warp_ + std::countr_zero(std::rotr(warps, next_warp_))) & 63;
    }
    void issued(int warp) { next_warp_ = warp + 1; }

private:
    int next_warp_ = 0;
};

/// Selects the oldest candidate.
class OldestFirst : public PolicyBase {
public:
    int pick(WarpMask warps) const {
        int warp = std::countr_zero(warps);
        while (warps &= older_warps_[warp]) warp = std::countr_zero(warps);
        return warp;
    }
    void launched(int warp, WarpMask resident_warps) {
        older_warps_[warp] = resident_warps;
        for (; resident_warps; resident_warps &= resident_warps - 1)
            older_warps_[std::countr_zero(resident_warps)] &= ~make_warp_mask(warp);
    }
    /// Makes `warp` the youngest.
    void yielded(int warp, WarpMask resident_warps) {
        launched(warp, resident_warps & ~make_warp_mask(warp));
    }

private:
    std::array<WarpMask, SmConfig::max_warps_per_scheduler> older_warps_{};
};

/// Selects the same warp until it stalls or has issued for `greedy_cycles`, and then the choice of
/// `Fallback`.
template <class Fallback>
class Greedy : public PolicyBase {
public:
    explicit Greedy(const SmConfig& config) : greedy_cycles_(config.greedy_cycles) {}

    int pick(WarpMask warps) const {
        return warps & last_issued_mask_ ? std::countr_zero(last_issued_mask_) : fallback_.pick(warps);
    }
    void launched(int warp, WarpMask resident_warps) {
        last_issued_mask_ &= ~make_warp_mask(warp);
        fallback_.launched(warp, resident_warps);
    }
    /// It also ends the greedy preference, which two spinning warps could pass back and forth.
    void yielded(int warp, WarpMask resident_warps) {
        fallback_.yielded(warp, resident_warps);
        last_issued_mask_ = 0;
    }
    void issued(int warp) {
        const WarpMask warp_mask = make_warp_mask(warp);
        remaining_cycles_ = (last_issued_mask_ == warp_mask ? remaining_cycles_ : greedy_cycles_) - 1;
        last_issued_mask_ = remaining_cycles_ ? warp_mask : 0;
        fallback_.issued(warp);
    }
    bool try_issue_again(int warp, WarpMask ready) {
        if (remaining_cycles_ > 1) [[likely]] {
            --remaining_cycles_;
            return true;
        }
        if (pick(ready) != warp) return false;
        issued(warp);
        return true;
    }

private:
    int greedy_cycles_, remaining_cycles_ = 0;
    WarpMask last_issued_mask_ = 0;
    Fallback fallback_;
};

using GreedyThenOldest = Greedy<OldestFirst>;
using GreedyThenRoundRobin = Greedy<LooseRoundRobin>;

/// Uses round robin within a small active pool. A warp leaves the pool on a long-latency wait, and the oldest
/// ready warp replaces it.
class TwoLevel : public LooseRoundRobin {
public:
    explicit TwoLevel(const SmConfig& config) : free_entry_count_(config.active_warps) {}

    WarpMask admit(WarpMask ready) {
        for (; free_entry_count_ && (ready & ~active_pool_); --free_entry_count_)
            active_pool_ |= make_warp_mask(age_order_.pick(ready & ~active_pool_));
        return ready & active_pool_;
    }
    void launched(int warp, WarpMask resident_warps) { age_order_.launched(warp, resident_warps); }
    void yielded(int warp, WarpMask resident_warps) { age_order_.yielded(warp, resident_warps); }
    void suspended(int warp) {
        free_entry_count_ += (active_pool_ & make_warp_mask(warp)) != 0;
        active_pool_ &= ~make_warp_mask(warp);
    }

private:
    int free_entry_count_;
    WarpMask active_pool_ = 0;
    OldestFirst age_order_;
};

/// Interface of a plug-in policy, with one instance per scheduler and the same hooks as `PolicyBase`. If the
/// warp that `pick` selects cannot issue, `pick` is called again without it, so only the other methods should
/// modify state.
class WarpPolicy {
public:
    virtual ~WarpPolicy() = default;

    /// Returns the index of one warp in `warps`, which is never empty.
    virtual int pick(WarpMask warps) const = 0;
    /// Returns the subset of `ready` that may be passed to `pick`. It must not exclude all of `ready`
    /// indefinitely.
    virtual WarpMask admit(WarpMask ready) { return ready; }
    virtual void launched(int /*warp*/, WarpMask /*resident_warps*/) {}
    virtual void issued(int /*warp*/) {}
    virtual void suspended(int /*warp*/) {}
};

/// Adapts a WarpPolicy to the interface of PolicyBase.
class PluginPolicy : public PolicyBase {
public:
    /// Implicit, so that PlugIns can convert any WarpPolicy to an AnyPolicy.
    template <std::derived_from<WarpPolicy> Policy>
    PluginPolicy(std::unique_ptr<Policy> policy) : policy_(std::move(policy)) {}

    /// Throws SimulationError if the plug-in selects a warp that is not in `warps`.
    int pick(WarpMask warps) const;
    WarpMask admit(WarpMask ready) { return policy_->admit(ready) & ready; }
    void launched(int warp, WarpMask resident_warps) { policy_->launched(warp, resident_warps); }
    void issued(int warp) { policy_->issued(warp); }
    void suspended(int warp) { policy_->suspended(warp); }

private:
    std::unique_ptr<WarpPolicy> policy_;
};

/// The scheduler loop is instantiated for each alternative, so a built-in policy needs no indirect call.
using AnyPolicy =
    std::variant<LooseRoundRobin, GreedyThenOldest, GreedyThenRoundRobin, TwoLevel, PluginPolicy>;

/// Returns the registry of the values of `sm.policy`. A program adds classes derived from WarpPolicy.
PlugIns<AnyPolicy, SmConfig>& warp_policies();

AnyPolicy make_policy(const SmConfig& config);

}  // namespace trilife

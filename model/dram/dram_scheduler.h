#pragma once

#include <boost/intrusive/list.hpp>
#include <memory>

#include "base/plug_ins.h"
#include "model/common/memory_request.h"
#include "model/dram/dram_config.h"
#include "model/hw/address.h"

namespace trilife {

/// The state in which an access found its bank.
enum class RowOutcome : std::uint8_t { Hit, Miss, Conflict };

/// An entry of the read or write queue: the bursts of one request that lie in one row.
struct DramAccess {
    Address block = 0;         ///< The aligned block of `max_request_bytes` that contains the bursts.
    std::uint64_t bursts = 0;  ///< Bit i is set if the access includes burst i of the block.
    int bank = 0, row = 0;     ///< The bank is numbered as in DramCommand.
    bool is_write = false;
    /// The client of the request. For a write-back or fill, it is the client to which the L2 attributes it.
    Client client = Client::Other;
    std::uint32_t tag = 0;  ///< An identifier that is private to the caller.
    /// Bit i is set if the i-th burst that is still to be issued is a masked write.
    std::uint64_t masked_bursts = 0;

    // DramChannel maintains the following members.
    int remaining_burst_count = 0;
    RowOutcome row_outcome = RowOutcome::Hit;  ///< It is final once the last burst has issued.
    std::int64_t sequence_number = 0;          ///< The position in arrival order, minus the age bonus.
    Cycle enqueue_cycle = 0;
    using Hook =
        boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>>;
    Hook bank_hook, queue_hook;

    template <Hook DramAccess::*hook>
    using List = boost::intrusive::list<DramAccess, boost::intrusive::member_hook<DramAccess, Hook, hook>>;
};

/// The queued reads or writes of one bank, oldest first.
using BankQueue = DramAccess::List<&DramAccess::bank_hook>;

/// A policy that orders accesses within one direction. A closed bank is always activated for its oldest
/// access, and among banks that are ready in the same clock, the one with the oldest access wins. One
/// instance serves all pseudo channels of a channel.
class DramScheduler {
public:
    static std::unique_ptr<DramScheduler> make(const DramConfig& config);
    virtual ~DramScheduler() = default;

    static constexpr int max_age_bonus = 1 << 16;

    /// Returns the priority of `access`, from 0 to `max_age_bonus`: it counts as older than that many of the
    /// accesses that arrived before it. It is called once per access, when the access is queued.
    virtual int assign_age_bonus(const DramAccess& /*access*/) { return 0; }

    /// Returns the access that a bank with `open_row` serves next. `queue` is not empty. Accesses to one row
    /// must stay in order.
    virtual DramAccess& select_access(BankQueue& queue, int open_row) const = 0;

    /// Returns true if a younger access may still bypass the oldest one, which has been bypassed
    /// `bypass_count` times.
    virtual bool can_bypass(int bypass_count) const = 0;
};

/// Returns the registry of the schedulers that `dram.scheduler` can select.
PlugIns<DramScheduler, DramConfig>& dram_schedulers();

}  // namespace trilife

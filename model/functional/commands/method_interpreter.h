#pragma once

#include "model/functional/commands/constant_banks.h"
#include "model/functional/commands/depth_history_tracker.h"
#include "model/functional/commands/program_cache.h"
#include "model/functional/commands/report_evaluator.h"
#include "model/functional/packets/dispatch.h"
#include "model/hw/pushbuffer/pushbuffer.h"

namespace trilife {

/// The untimed semantics of the pushbuffer: it applies state methods, and combines the state with each call
/// into a Draw or a Dispatch. Its owner executes the action methods in order and reports them here.
class MethodInterpreter {
    template <class T, class... Payloads>
    static constexpr bool is_one_of = (std::is_same_v<T, Payloads> || ...);

public:
    /// True for the payloads that the copy engine executes.
    template <class T>
    static constexpr bool is_transfer = is_one_of<T, BufferCopy, BufferFill, ImageCopy, ImageBlit>;
    /// True for the payloads that the owner executes. All others go to `apply_state`.
    template <class T>
    static constexpr bool is_action =
        is_transfer<T> || is_one_of<T, DrawCall, IndirectDraw, DispatchCall, FeedbackControl, RopCommand,
                                    Barrier, Copy, Report, Condition, EndFrame>;

    struct BuiltDraw {
        Ref<Draw> draw;
        BankMask unwritten_banks;       ///< The banks to write to memory before the launch starts.
        bool switches_program = false;  ///< True if the shaders differ from the previous launch's.
    };
    struct BuiltDispatch {
        Ref<Dispatch> dispatch;
        BankMask unwritten_banks;
        bool switches_program = false;
    };

    /// No other interpreter may use `draw_pool`.
    explicit MethodInterpreter(Pool<Draw>& draw_pool) : draw_pool_(draw_pool) {}

    /// Applies a well-formed method whose payload type is T.
    template <class T>
    void apply_state(const Method& method) {
        const T payload = method.get_payload<T>();
        const int slot = method.header.slot;
        // clang-format off
        if constexpr (std::is_same_v<T, Targets>) state_.targets = payload;
        else if constexpr (std::is_same_v<T, Viewport>) state_.viewports[slot] = payload;
        else if constexpr (std::is_same_v<T, Rectangle>) state_.scissors[slot] = payload;
        else if constexpr (std::is_same_v<T, RasterState>) state_.raster = payload;
        else if constexpr (std::is_same_v<T, DepthStencilState>) state_.depth_stencil = payload;
        else if constexpr (std::is_same_v<T, BlendState>) state_.blend = payload;
        else if constexpr (std::is_same_v<T, ScratchMemory>) scratch_ = payload;
        else if constexpr (std::is_same_v<T, VertexAttribute>) state_.attributes[slot] = payload;
        else if constexpr (std::is_same_v<T, TextureBinding>) textures_[slot] = payload;
        else if constexpr (std::is_same_v<T, BufferBinding>) buffers_[slot] = payload;
        else if constexpr (std::is_same_v<T, FeedbackBuffer>) feedback_buffers_[slot] = payload;
        else if constexpr (std::is_same_v<T, ProgramAddresses>) programs_ = payload;
        else if constexpr (std::is_same_v<T, InvalidateRange>) invalidate_range({payload.address, payload.bytes});
        else if constexpr (std::is_same_v<T, ConstantRing>) constants_.set_ring(payload);
        else if constexpr (std::is_same_v<T, BankBinding>) constants_.bind_bank(slot, payload);
        else constants_.load_constants(slot, payload.offset, method.body.subspan(sizeof payload, payload.bytes));
        // clang-format on
    }

    const Targets& get_targets() const { return state_.targets; }

    /// Sets whether conditional rendering skips later draws, dispatches and clears.
    void set_skipping(bool is_skipping) { is_skipping_ = is_skipping; }
    bool should_skip(const DrawCall&) const { return is_skipping_; }
    bool should_skip(const IndirectDraw&) const { return is_skipping_; }
    /// A dispatch without workgroups is also skipped.
    bool should_skip(const DispatchCall& call) const {
        return is_skipping_ || (!call.indirect && std::ranges::min(call.count) == 0);
    }
    bool should_skip(const RopCommand& command) const {
        return is_skipping_ && command.kind == RopCommand::Kind::Clear;
    }

    /// If this returns false, the owner must drain the GPU and call `wrap_constant_ring` before it builds a
    /// launch.
    bool has_constant_ring_space() const { return constants_.has_ring_space(); }
    void wrap_constant_ring();

    /// Combines `call` with the graphics stages. A draw without a pixel shader gets an empty one. Throws
    /// SimulationError if the shaders are malformed or do not fit each other, or if the draw refers to
    /// addresses outside `memory`. If `is_indirect`, it has the ordinal from `record_indirect_draw`.
    BuiltDraw build_draw(const DrawCall& call, MemoryView memory, bool is_indirect = false);
    /// Combines `call` with the compute stage, and throws like `build_draw`. The counts of `call` must be
    /// final (see indirect_arguments.h) and nonzero. The result's `ComputeInvocations` count is complete.
    BuiltDispatch build_dispatch(const DispatchCall& call, MemoryView memory);

    /// Makes later draws write the bound feedback buffers from `write_offsets`. Throws SimulationError if a
    /// buffer is outside `memory`.
    void begin_feedback(const std::array<std::uint32_t, max_feedback_buffers>& write_offsets,
                        MemoryView memory);
    /// Ends transform feedback and returns its state, whose offsets are final once the earlier draws have
    /// completed. Returns null if it was inactive.
    std::shared_ptr<const FeedbackState> end_feedback() { return std::exchange(feedback_, nullptr); }

    /// The owner calls this for each draw, indirect draw or dispatch that it skips.
    void record_skipped_launch() { ++last_ordinal_; }
    /// The owner calls this once before it builds the draws of an IndirectDraw, which share one ordinal.
    void record_indirect_draw() { ++last_ordinal_; }
    std::uint64_t get_last_ordinal() const { return last_ordinal_; }
    /// The owner calls this for each command that it sends to the ROPs, including its own flushes.
    void record_rop_command(const RopCommand& command);
    void record_barrier(const Barrier& barrier);
    void record_copy(const Copy& copy);
    /// Discards what was derived from a range that a transfer, the host or a shader writes.
    void invalidate_range(const MemoryRange& range);

    /// The owner passes its launches and reports to the result as they complete.
    ReportEvaluator& get_report_evaluator() { return report_evaluator_; }

    /// Takes over the state that persists in the pushbuffer, for a switch between the functional and the
    /// timed GPU. It keeps its own launch numbers and ROP command count. No launch of either may be in
    /// flight.
    void copy_state_from(const MethodInterpreter& other);

private:
    using Usages = StageArray<const ResourceUsage*>;

    /// Sets the numbers, programs and resources of `launch`, for the stages from `first` to `last`.
    Usages fill_context(LaunchContext& launch, Stage first, Stage last, MemoryView memory);
    const ProgramCache::Entry* load_stage(Stage stage, MemoryView memory);
    void assign_resources(LaunchContext& launch, const ResourceUsage& usage, MemoryView memory);
    /// Returns true if the programs of `launch` differ from those of the previous launch.
    bool record_programs(const LaunchContext& launch);

    Pool<Draw>& draw_pool_;
    Pool<Dispatch> dispatch_pool_;
    GraphicsState state_;
    std::vector<TextureBinding> textures_ = std::vector<TextureBinding>(max_textures);
    std::vector<BufferBinding> buffers_ = std::vector<BufferBinding>(max_storage_buffers);
    std::array<FeedbackBuffer, max_feedback_buffers> feedback_buffers_{};
    std::shared_ptr<FeedbackState> feedback_;
    ScratchMemory scratch_;
    ProgramAddresses programs_{}, previous_programs_{};
    ProgramCache program_cache_;
    ConstantBanks constants_;
    DepthHistoryTracker depth_history_;
    ReportEvaluator report_evaluator_;
    std::uint64_t launch_count_ = 0, last_ordinal_ = 0;
    std::uint32_t cache_epoch_ = 0, rop_command_count_ = 0;
    bool is_skipping_ = false;
};

}  // namespace trilife

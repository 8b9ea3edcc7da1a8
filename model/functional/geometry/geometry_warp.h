#pragma once

#include "model/functional/packets/geometry.h"

namespace trilife {

/// One warp of a geometry shader. Its lanes are consecutive invocations of a batch, ordered by primitive and
/// then by invocation ID.
class GeometryWarp : public Pooled<GeometryWarp, DrawTask> {
public:
    /// A warp has fewer lanes if the outputs that its shader declares would otherwise exceed this size.
    static constexpr int max_output_bytes = 16 << 10;

    /// Takes the invocations of the shaded `batch` from `first_invocation` on. A batch without primitives
    /// yields one warp without lanes, which must not be launched.
    void load_invocations(const Batch& batch, std::size_t first_invocation);

    int get_lane_count() const { return std::popcount(active_lanes); }
    bool is_last_in_batch() const { return is_last_in_batch_; }
    /// Returns the space for the most output that the shader declares. A warp needs at least one row.
    std::size_t get_reserved_bytes() const { return std::max(stage_outputs.size_bytes(), sizeof(Lanes)); }
    void write_inputs(Lanes* rows) const override;

    /// Assembles the primitives of all streams, and adds to the draw's counts. Call it once the warp has run.
    /// Returns the number of emitted vertices.
    int assemble_primitives();
    /// Returns the number of vertices that `lane` has emitted. Call it after `assemble_primitives`.
    std::uint32_t get_emitted_vertex_count(int lane) const { return outputs[0].bits[lane]; }
    /// Returns true until `build_batch` has output all primitives, and the end flags of the input batch.
    bool has_next_batch() const { return next_primitive_ < primitives_.size() || has_pending_end_; }
    /// Fills the newly allocated `batch` with the next primitives of one stream, and their vertices.
    void build_batch(Batch& batch);

    void clear() { draw.reset(); }

    std::uint64_t sequence_number = 0;
    bool is_shaded = false;

private:
    struct EmittedPrimitive {
        std::array<std::uint32_t, 3> records;  // Word offsets in `output_words_`.
        std::uint32_t id;
        std::uint8_t stream, instance_offset;
        bool continues_strip;
    };

    unsigned assemble_stream(std::uint32_t stream);

    std::vector<std::uint32_t> input_words_, output_words_;
    Lanes primitive_ids_{}, invocation_ids_{}, input_bases_{};
    std::uint32_t lane_output_words_ = 0;
    std::uint32_t instance_ = 0;
    std::array<std::uint8_t, warp_size> instance_offsets_{};
    bool is_last_in_batch_ = false, is_last_in_draw_ = false;
    bool has_pending_end_ =
        false;  // True if this warp ends a sequence, and no batch has carried that flag yet.
    std::vector<EmittedPrimitive> primitives_;
    std::size_t next_primitive_ = 0;
};

}  // namespace trilife

#pragma once

#include "model/functional/tessellation/pattern.h"

namespace trilife {

/// One warp of a tessellation control shader, and then the patches that it has output. The chunks of their
/// patterns are packed in order into warps of the evaluation shader, so small patches share a warp.
class PatchWarp : public Pooled<PatchWarp, DrawTask> {
public:
    /// The first chunk of an evaluation warp. `patch` counts only the patches that were not discarded.
    struct Cursor {
        std::uint32_t patch = 0, chunk = 0;

        bool operator==(const Cursor&) const = default;
    };

    /// Takes the patches of the shaded `batch`, which must fit in a warp. A batch without patches yields a
    /// warp without lanes, which must not be launched.
    void load_patches(const Batch& batch);

    std::size_t get_patch_count() const { return patch_ids_.size(); }
    std::size_t get_record_bytes() const { return record_words_ * sizeof(std::uint32_t); }
    void write_inputs(Lanes* rows) const override;

    /// Finds the pattern of each patch, and adds to the draw's counts. Call it once the warp has run.
    void tessellate(PatternCache& cache);

    /// Returns the cursor after the last evaluation warp. Its `patch` is the number of patches that were not
    /// discarded.
    Cursor get_end() const { return {static_cast<std::uint32_t>(patches_.size()), 0}; }
    /// Returns the cursor of the evaluation warp after the one at `cursor`.
    Cursor skip_batch(Cursor cursor) const;
    /// Makes the newly allocated `batch` the evaluation warp at `cursor`, and returns the next cursor. At the
    /// end, the batch is empty.
    Cursor build_batch(Cursor cursor, Batch& batch) const;

    void clear() {
        draw.reset();
        patches_.clear();
    }

    bool is_shaded = false, is_last_in_draw = false;
    std::uint64_t sequence_number = 0;  ///< That of the distributor's batch.
    /// The attribute ring that holds the records of the patches that were not discarded, and their start in
    /// it.
    Address ring_address = 0, ring_offset = 0;

private:
    struct Patch {
        Ref<const TessellationPattern> pattern;
        std::uint32_t index;  // The index among all patches of the warp.
    };

    template <class Visitor>
    Cursor visit_chunks(Cursor cursor, Visitor visit) const;

    boost::container::static_vector<std::uint32_t, warp_size> patch_ids_;
    std::array<std::uint8_t, warp_size> instance_offsets_{};  // Indexed like `patch_ids_`.
    boost::container::static_vector<Patch, warp_size> patches_;
    std::vector<std::uint32_t> input_words_, records_;
    std::uint32_t patch_input_words_ = 0, record_words_ = 0, instance_ = 0;
};

/// A range of the evaluation warps of one PatchWarp, which one tessellator generates.
struct TessellationTask {
    Ref<const PatchWarp> patches;
    PatchWarp::Cursor first, end;
    std::uint64_t sequence_number =
        0;  ///< The position in API order among the tasks that the task distributor outputs.
};

}  // namespace trilife

#pragma once

#include <unordered_map>
#include <vector>

#include "driver/compiler/frontend/index_analysis.h"
#include "driver/compiler/frontend/variables.h"

namespace trilife::compiler {

/// Computes the addresses in shared memory and storage buffers. A block has the layout of its decorations.
/// Other types are packed, with vectors of two or four components aligned to their size.
class MemoryLayout {
public:
    MemoryLayout(const SpirvModule& module, Builder& builder, const IndexAnalysis& analysis,
                 bool checks_each_access)
        : module_(module), builder_(builder), analysis_(analysis), checks_each_access_(checks_each_access) {}

    /// Returns a pointer to `variable`, or nothing if it is not in one of the memories of `MemoryLocation`.
    /// Allocates a shared variable, so it must be called at most once for each.
    std::optional<Pointer> create_pointer(const SpirvInstruction& variable);
    /// Advances `pointer` to its member or element `index`.
    void apply_index(Pointer& pointer, Value index);

private:
    struct TypeLayout {
        std::uint32_t size_bytes = 0, alignment_bytes = 1;
        std::vector<std::uint32_t> member_offsets;
    };

    const TypeLayout& get_packed_layout(const Type& type);
    std::uint32_t get_stride(const Type& type, const MemoryLocation& location);
    void add_scaled_index(MemoryLocation& location, Value index, std::uint32_t stride, std::uint64_t count);

    const SpirvModule& module_;
    Builder& builder_;
    IndexAnalysis analysis_;
    const bool checks_each_access_;
    std::unordered_map<const Type*, TypeLayout> packed_layouts_;
    std::uint8_t shared_variable_count_ = 0;
};

bool is_storage_buffer(const SpirvModule& module, const SpirvInstruction& variable);

}  // namespace trilife::compiler

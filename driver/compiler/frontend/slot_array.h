#pragma once

#include <array>
#include <memory>
#include <type_traits>

#include "driver/compiler/ir/function.h"

namespace trilife::compiler {

/// An array of SSA values, stored as a copy-on-write radix tree. A copy takes constant time, and comparing
/// two copies takes time proportional to the writes since they were made.
class SlotArray {
public:
    std::size_t size() const { return size_; }
    Value operator[](std::size_t index) const { return read_element(*root_, index); }
    void set(std::size_t index, Value value) { write_element(root_, index, value); }

    /// Sets the size, and initialises any new elements to `value`.
    void resize(std::size_t size, Value value = no_value) {
        for (std::size_t index = size_; index < size; ++index) set(index, value);
        size_ = size;
    }

    /// Calls `visit(index)` for each element that differs in `other`, which must have the same size.
    template <class Visit>
    void for_each_difference(const SlotArray& other, Visit&& visit) const {
        compare_subtrees(root_.get(), other.root_.get(), 0, visit);
    }

private:
    static constexpr int digit_bits = 5, root_level = 5;
    static constexpr std::size_t fan_out = 1 << digit_bits;

    template <int Level>
    struct TreeNode {
        std::array<std::conditional_t<Level == 0, Value, std::shared_ptr<TreeNode<Level - 1>>>, fan_out>
            entries{};
    };

    static std::size_t get_digit(std::size_t index, int level) {
        return (index >> level * digit_bits) % fan_out;
    }

    template <int Level>
    static Value read_element(const TreeNode<Level>& node, std::size_t index) {
        if constexpr (Level == 0)
            return node.entries[get_digit(index, Level)];
        else
            return read_element(*node.entries[get_digit(index, Level)], index);
    }

    template <int Level>
    static void write_element(std::shared_ptr<TreeNode<Level>>& node, std::size_t index, Value value) {
        if (node.use_count() != 1) node = std::make_shared<TreeNode<Level>>(node ? *node : TreeNode<Level>{});
        if constexpr (Level == 0)
            node->entries[get_digit(index, Level)] = value;
        else
            write_element(node->entries[get_digit(index, Level)], index, value);
    }

    template <int Level, class Visit>
    void compare_subtrees(const TreeNode<Level>* a, const TreeNode<Level>* b, std::size_t first,
                          Visit& visit) const {
        if (a == b) return;
        constexpr std::size_t stride = std::size_t{1} << Level * digit_bits;
        for (std::size_t digit = 0; digit < fan_out && first + digit * stride < size_; ++digit) {
            if constexpr (Level > 0)
                compare_subtrees(a->entries[digit].get(), b->entries[digit].get(), first + digit * stride,
                                 visit);
            else if (a->entries[digit] != b->entries[digit])
                visit(first + digit);
        }
    }

    std::shared_ptr<TreeNode<root_level>> root_;
    std::size_t size_ = 0;
};

}  // namespace trilife::compiler

#pragma once

#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <memory>
#include <utility>

#include "base/clock.h"

namespace trilife {

/// A ring buffer that grows to its peak occupancy. Its owner enforces the hardware's capacity.
///
/// A chip has about a thousand instances, so the design minimises the host cache footprint. Unlike
/// `boost::circular_buffer`, it restarts at slot 0 when it becomes empty, and it wraps indices without a
/// branch.
template <class T>
class Fifo {
public:
    Fifo() = default;
    Fifo(const Fifo& other) {
        for (const T& item : other) emplace(item);
    }
    Fifo& operator=(const Fifo&) = delete;
    ~Fifo() {
        clear();
        std::allocator<T>().deallocate(slots_, capacity_);
    }

    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }

    T& operator[](std::size_t index) const { return slots_[wrap_index(head_index_ + index)]; }
    T& front() const { return slots_[head_index_]; }
    T& back() const { return (*this)[size_ - 1]; }
    auto begin() const { return make_iterator(0); }
    auto end() const { return make_iterator(size_); }

    /// Constructs an item in place at the back. No argument may refer to an item of this FIFO.
    template <class... Arguments>
    T& emplace(Arguments&&... arguments) {
        if (size_ == capacity_) [[unlikely]]
            grow();
        T* slot = &(*this)[size_++];
        return *::new (slot) T{std::forward<Arguments>(arguments)...};
    }
    T& push(T&& item) { return emplace(std::move(item)); }
    T& push(const T& item) { return emplace(item); }

    void pop_front() {
        T& item = front();
        head_index_ = --size_ ? wrap_index(head_index_ + 1) : 0;
        item.~T();
    }
    T pop() {
        T item = std::move(front());
        pop_front();
        return item;
    }
    void clear() {
        for (std::size_t i = 0; i < size_; ++i) (*this)[i].~T();
        head_index_ = size_ = 0;
    }

private:
    std::size_t wrap_index(std::size_t slot) const { return std::min(slot, slot - capacity_); }

    auto make_iterator(std::size_t index) const {
        return boost::make_transform_iterator(boost::counting_iterator(index), ElementAccessor{this});
    }
    struct ElementAccessor {
        T& operator()(std::size_t index) const { return (*fifo)[index]; }
        const Fifo* fifo;
    };

    [[gnu::cold, gnu::noinline]] void grow() {
        const std::size_t size = size_, capacity = size + size / 4 + 2;
        T* slots = std::allocator<T>().allocate(capacity);
        for (std::size_t i = 0; i < size; ++i) ::new (slots + i) T(std::move((*this)[i]));
        clear();
        std::allocator<T>().deallocate(std::exchange(slots_, slots), capacity_);
        capacity_ = capacity;
        size_ = size;
    }

    T* slots_ = nullptr;
    std::uint32_t head_index_ = 0, size_ = 0, capacity_ = 0;
};

template <class T>
struct Arrival {
    Cycle cycle = 0;
    int port = 0;
    T packet;
};

/// A queue of packets sorted by cycle and then by port, regardless of the order of the `add` calls.
template <class T>
class ArrivalQueue : public Fifo<Arrival<T>> {
public:
    template <class Packet = T>
    void add(Cycle cycle, int port, Packet&& packet) {
        const auto is_later = [&](std::size_t index) {
            const Arrival<T>& other = (*this)[index];
            return other.cycle > cycle || (other.cycle == cycle && other.port > port);
        };
        std::size_t insert_index = this->size();
        if (insert_index == 0 || !is_later(insert_index - 1)) {
            this->emplace(cycle, port, std::forward<Packet>(packet));
            return;
        }
        this->emplace();
        do (*this)[insert_index] = std::move((*this)[insert_index - 1]);
        while (--insert_index > 0 && is_later(insert_index - 1));
        Arrival<T>& slot = (*this)[insert_index];
        slot.cycle = cycle;
        slot.port = port;
        slot.packet = std::forward<Packet>(packet);
    }
};

}  // namespace trilife

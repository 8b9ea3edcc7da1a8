#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/prefetch.h"

namespace trilife {

template <class T>
using Ref = boost::intrusive_ptr<T>;

/// The base class of objects that packets share through a Ref. The kernel is single-threaded, so the
/// reference count is not atomic.
class RefCounted {
public:
    RefCounted() = default;
    RefCounted(const RefCounted&) = delete;
    RefCounted& operator=(const RefCounted&) = delete;

    friend void intrusive_ptr_add_ref(const RefCounted* object) { ++object->reference_count_; }
    friend void intrusive_ptr_release(const RefCounted* object) {
        if (--object->reference_count_ == 0) const_cast<RefCounted*>(object)->recycle();
    }

protected:
    virtual ~RefCounted() = default;

    bool is_referenced() const { return reference_count_ > 0; }

private:
    virtual void recycle() = 0;

    mutable std::uint32_t reference_count_ = 0;
};

/// An object pool for a type derived from Pooled, which avoids allocations in the steady state. The units of
/// a GPU share one through `SimulationContext::get_shared<Pool<T>>`. A Ref may outlive the pool.
template <class T>
class Pool {
public:
    Pool() = default;
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool() {
        for (T* object : objects_) object->detach_from_pool();
    }

    /// Returns a new or recycled object. A recycled one keeps the values and vector capacities of its last
    /// use, except for what `T::clear` resets.
    Ref<T> allocate() {
        T* object = first_free_;
        if (object) {
            first_free_ = object->next_free_;
            prefetch(first_free_);  // It may have been evicted from the host's caches.
        } else {
            object = objects_.emplace_back(new T);
        }
        object->pool_ = this;
        return object;
    }

    /// Makes `object` available again. Pooled calls this when the last Ref is dropped.
    void recycle(T* object) {
        object->clear();
        object->next_free_ = std::exchange(first_free_, object);
    }

private:
    T* first_free_ = nullptr;
    std::vector<T*> objects_;
};

/// The base class of a T that a `Pool<T>` can recycle. T provides `clear()`, which drops the Refs that it
/// holds.
template <class T, class Base = RefCounted>
class Pooled : public Base {
public:
    /// Returns an object that belongs to no pool and is deleted with its last Ref. It is intended for tests
    /// and stimuli.
    static Ref<T> make() { return new T; }

private:
    friend class Pool<T>;

    void recycle() final {
        if (pool_) [[likely]]
            pool_->recycle(static_cast<T*>(this));
        else
            delete this;
    }

    void detach_from_pool() {
        if (this->is_referenced())
            pool_ = nullptr;
        else
            delete this;
    }

    union {
        Pool<T>* pool_ = nullptr;  // Valid while the object is referenced.
        T* next_free_;             // Valid while it is in the free list.
    };
};

}  // namespace trilife

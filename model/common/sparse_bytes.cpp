#include "model/common/sparse_bytes.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/errors.h"

namespace trilife {

SparseBytes::~SparseBytes() {
    if (!mapped_bytes_.empty()) munmap(mapped_bytes_.data(), mapped_bytes_.size());
}

// Geometric growth bounds the number of system calls. mremap moves page tables and copies no data.
void SparseBytes::grow_mapping(std::uint64_t end_address) {
    constexpr std::uint64_t granule_bytes = 256 << 10;
    const std::uint64_t old_size = mapped_bytes_.size();
    const std::uint64_t new_size =
        std::min(round_up(std::max(end_address, old_size + old_size / 4), granule_bytes), capacity_);
    void* const mapping = old_size == 0 ? mmap(nullptr, new_size, PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                                        : mremap(mapped_bytes_.data(), old_size, new_size, MREMAP_MAYMOVE);
    if (mapping == MAP_FAILED)
        throw SimulationError(fmt::format(
            "cannot map {} MiB of host address space for simulated memory: {}; a run needs about 2.5 times "
            "the GPU memory that it allocates, so check `ulimit -v`",
            divide_round_up(new_size, 1U << 20), std::strerror(errno)));
    mapped_bytes_ = {static_cast<std::uint8_t*>(mapping), new_size};
}

unsigned SparseBytes::handle_debug_transport(const tlm::tlm_generic_payload& payload) {
    const std::uint64_t address = payload.get_address();
    if (address >= capacity_) return 0;
    const auto length =
        static_cast<unsigned>(std::min<std::uint64_t>(payload.get_data_length(), capacity_ - address));
    if (payload.is_write()) {
        map_until(address + length);
        if (length > 0) std::copy_n(payload.get_data_ptr(), length, &mapped_bytes_[address]);
    } else if (payload.is_read()) {
        const auto source = mapped_bytes_.subspan(std::min(address, mapped_bytes_.size()));
        std::fill_n(payload.get_data_ptr(), length, 0);
        std::copy_n(source.begin(), std::min<std::size_t>(length, source.size()), payload.get_data_ptr());
    }
    return length;
}

}  // namespace trilife

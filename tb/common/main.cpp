#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <systemc>

namespace {

// The model consists of megabytes of small objects that are accessed at random. With 4 KiB pages, page faults
// take a third of a short run.
void enable_heap_huge_pages() {
    constexpr int heap_bytes = 128 << 20, mmap_threshold_bytes = 4 << 20;
    mallopt(M_TOP_PAD, heap_bytes);
    mallopt(M_MMAP_THRESHOLD, mmap_threshold_bytes);
    char* const heap_start = static_cast<char*>(sbrk(0));
    void* volatile heap_growth_allocation = std::malloc(mmap_threshold_bytes / 2);
    std::free(heap_growth_allocation);
    madvise(heap_start, static_cast<char*>(sbrk(0)) - heap_start, MADV_HUGEPAGE);
}

}  // namespace

// Replaces SystemC's `main` to suppress its copyright banner.
int main(int argc, char* argv[]) {
    enable_heap_huge_pages();
    setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
    return sc_core::sc_elab_and_sim(argc, argv);
}

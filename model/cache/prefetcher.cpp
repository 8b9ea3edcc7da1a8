#include "model/cache/prefetcher.h"

namespace trilife {
namespace {

class NoPrefetcher : public Prefetcher {
    void predict_lines(Address /*line_address*/, Outcome /*outcome*/,
                       std::vector<Address>& /*predictions*/) override {}
};

/// Prefetches the line after each line that missed or would have missed.
class NextLinePrefetcher : public Prefetcher {
public:
    explicit NextLinePrefetcher(const CacheGeometry& geometry) : line_bytes_(geometry.line_bytes) {}

private:
    void predict_lines(Address line_address, Outcome outcome, std::vector<Address>& predictions) override {
        if (outcome != Outcome::Hit) predictions.push_back(line_address + line_bytes_);
    }

    const Address line_bytes_;
};

}  // namespace

PlugIns<Prefetcher, CacheGeometry>& prefetchers() {
    // The registration order matches PrefetcherKind.
    static auto registry =
        PlugIns<Prefetcher, CacheGeometry>().add<NoPrefetcher>("none").add<NextLinePrefetcher>("next_line");
    return registry;
}

}  // namespace trilife

#include "model/common/resource.h"

namespace trilife {

void Resources::add_stage(const std::string& name, Parameters parameters, const Throughput& stage) {
    add_stage(name, parameters, [&stage] { return stage.get_busy_cycles(); });
}

void Resources::add_stage(const std::string& name, Parameters parameters,
                          std::function<double()> get_busy_cycles) {
    resources_.push_back({name, parameters, std::move(get_busy_cycles), {}});
}

void Resources::add_buffer(const std::string& name, Parameters parameters, std::function<bool()> is_full) {
    resources_.push_back({name, parameters, {}, std::move(is_full)});
}

void Resources::add_cache(const ParameterBase& size, int line_count, CacheTaps& taps) {
    caches_.push_back({&size, line_count, &taps});
}

}  // namespace trilife

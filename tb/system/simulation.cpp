#include "tb/system/simulation.h"

#include <optional>

#include "analysis/frame_log.h"
#include "analysis/functional_frame_log.h"
#include "model/functional/gpu/functional_gpu_config.h"
#include "tb/system/switching_backend.h"
#include "tb/system/system.h"

namespace trilife {
namespace {

/// The parent of the timed backend. It gives the backend's counters the same names as in a System.
struct TimedHost : Module {
    TimedHost(const sc_core::sc_module_name& name, const DriverConfig& config, Gpu& gpu,
              HostMemory& host_memory)
        : Module(name),
          context_binding(*this, gpu.get_context().shared_from_this()),
          backend("channel", config, gpu.host_interface, host_memory) {}

    const ContextBinding context_binding;
    TimedBackend backend;
};

}  // namespace

struct Simulation::Components {
    const SystemConfig& config;
    const FrameSelection frames;
    FunctionalBackend functional;
    std::unique_ptr<Gpu> gpu;
    std::optional<TimedHost> host;
    std::optional<SwitchingBackend> switching;
    std::optional<FrameLog> timed_log;
    std::optional<FunctionalFrameLog> functional_log;
};

Simulation::Simulation(const SystemConfig& config, const FrameSelection& frames)
    : components_(new Components{
          validate_and_start_parser(config), frames,
          FunctionalBackend(make_functional_config(config), config.memory.get_capacity_bytes())}) {
    if (frames.is_functional) return;
    Components& components = *components_;
    components.gpu = std::make_unique<Gpu>("gpu", config);
    components.host.emplace("host", config.driver, *components.gpu, components.functional.get_host_memory());
    if (frames.get_fast_forward_count() > 0 || frames.last != FrameSelection::unbounded)
        components.switching.emplace(frames, components.functional, components.host->backend,
                                     components.gpu->front_end.get_interpreter());
}

Simulation::~Simulation() = default;

DriverBackend& Simulation::get_backend() {
    if (components_->switching) return *components_->switching;
    if (components_->host) return components_->host->backend;
    return components_->functional;
}

DeviceLimits Simulation::get_limits() const {
    return make_device_limits(components_->config);
}

Gpu* Simulation::get_gpu() {
    return components_->gpu.get();
}

void Simulation::start_statistics(const std::filesystem::path& path) {
    Components& components = *components_;
    if (components.gpu)
        components.timed_log.emplace(path, components.config, *components.gpu,
                                     components.frames.get_warm_up_count());
    else
        components.functional_log.emplace(path, components.config, components.functional.get_gpu());
}

void Simulation::finish_statistics(boost::json::object trailer) {
    if (components_->timed_log)
        components_->timed_log->finish(std::move(trailer));
    else if (components_->functional_log)
        components_->functional_log->finish(trailer);
}

const boost::json::object& Simulation::get_last_frame() const {
    static const boost::json::object no_frame;
    return components_->timed_log        ? components_->timed_log->get_last_frame()
           : components_->functional_log ? components_->functional_log->get_last_frame()
                                         : no_frame;
}

Time Simulation::get_first_frame_start() const {
    return components_->timed_log ? components_->timed_log->get_warm_up_end() : 0;
}

Time Simulation::get_last_frame_start() const {
    return components_->timed_log ? components_->timed_log->get_last_frame_start() : 0;
}

void Simulation::set_functional_heartbeat(std::function<void()> callback) {
    components_->functional.get_gpu().heartbeat = std::move(callback);
}

double Simulation::get_draw_progress() const {
    return static_cast<double>(components_->functional.get_gpu().get_launch_count()) +
           (components_->gpu ? components_->gpu->get_launch_progress() : 0);
}

}  // namespace trilife

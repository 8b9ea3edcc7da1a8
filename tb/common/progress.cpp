#include "tb/common/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "base/errors.h"
#include "model/common/stepper.h"

namespace trilife {
namespace {

using namespace std::chrono_literals;

constexpr int bar_width = 40;
constexpr std::array stop_signals{SIGINT, SIGTERM};

volatile std::sig_atomic_t is_interrupted = 0;

void handle_stop_signal(int signal) {
    is_interrupted = 1;
    std::signal(signal, SIG_DFL);  // A second signal terminates the program immediately.
}

}  // namespace

ProgressMonitor::ProgressMonitor(std::function<double()> get_fraction_done)
    : get_fraction_done_(std::move(get_fraction_done)),
      next_redraw_time_(std::chrono::steady_clock::now() + 1s) {
    for (const int signal : stop_signals)
        if (std::signal(signal, handle_stop_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
    SimulationContext::get_default().set_heartbeat([this] { update(); });
}

ProgressMonitor::~ProgressMonitor() {
    SimulationContext::get_default().set_heartbeat({});
    for (const int signal : stop_signals)
        if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
    if (is_bar_visible_) fmt::print(stderr, "\r\033[K");
}

void ProgressMonitor::throw_if_interrupted() {
    if (is_interrupted) throw SimulationError("interrupted");
}

void ProgressMonitor::update() {
    throw_if_interrupted();
    const auto now = std::chrono::steady_clock::now();
    if (now < next_redraw_time_) return;
    next_redraw_time_ = now + 200ms;
    if (!isatty(STDERR_FILENO)) return;
    const double fraction_done = std::clamp(get_fraction_done_(), 0.0, 1.0);
    fmt::print(stderr, "\r[{:{}}] {:3.0f}%  {:.3f} ms simulated\033[K",
               std::string(static_cast<std::size_t>(fraction_done * bar_width), '#'), bar_width,
               100 * fraction_done, static_cast<double>(get_kernel_time()) / 1e9);
    is_bar_visible_ = true;
}

}  // namespace trilife

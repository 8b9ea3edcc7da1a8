#pragma once

#include "model/common/memory_sockets.h"
#include "model/common/sockets.h"
#include "model/functional/geometry/transform_feedback.h"
#include "model/work_crossbar/work_crossbar_config.h"

namespace trilife {

/// Writes transform feedback to memory. It receives the batches from the work crossbar, in API order.
class StreamOutput : public Unit {
public:
    Input<Ref<const Batch>> batches;
    /// Returns a draw's last batch once memory has acknowledged all writes of the draw.
    Output<Ref<const Batch>> written_draws{"written_draws"};
    MemoryOutput memory{"memory"};

    /// Reports each batch as its primitives are captured, with the number of them that fit in the buffers.
    Tap<const Batch&, std::size_t> batch_captured;

    StreamOutput(const sc_core::sc_module_name& name, Stepper& stepper, const StreamOutputConfig& config);

protected:
    void step() override;

private:
    bool try_send_writes();
    bool try_finish_draw();
    bool try_capture_batch();

    const StreamOutputConfig& config_;
    Throughput rate_;
    FeedbackCapture capture_;
    // The position of the next write in `capture_`.
    int buffer_index_ = max_feedback_buffers;
    std::size_t byte_offset_ = 0;
    int pending_write_count_ = 0;
    Ref<const Batch> last_batch_;  // Set while the end of a draw waits for its writes.

    Counter primitives_{"captured_primitives", "primitives",
                        "Number of primitives written to transform feedback buffers"};
    Counter dropped_primitives_{
        "dropped_primitives", "primitives",
        "Number of primitives not captured, because their stream had a full buffer or none"};
    Counter bytes_{"feedback_bytes", "bytes", "Bytes appended to transform feedback buffers, including gaps"};
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife

#include <cstring>
#include <set>

#include "model/giga_thread_engine/primitive_distributor.h"
#include "model/giga_thread_engine/workgroup_distributor.h"
#include "tb/benches/common/unit_bench.h"

namespace trilife {
namespace {

using TriangleIndices = std::array<std::uint32_t, 3>;

struct GigaThreadStimulus : Stimulus {
    using Stimulus::Stimulus;

    Parameter<int> columns{this,    "columns",
                           64,      {1, 1024},
                           "cells", "Number of columns of the grid mesh, which has two triangles per cell"};
    Parameter<int> rows{this, "rows", 64, {1, 1024}, "cells", "Number of rows of the grid mesh"};
    Flag shuffled{this, "shuffled", false, "Order the triangles randomly instead of row by row"};
    Parameter<int> draws{this, "draws", 4, {1, 1 << 20}, "draws", "Number of draws, each of the entire grid"};
    Parameter<int> instances{this, "instances", 1, {1, 1 << 16}, "instances", "Number of instances per draw"};
    Parameter<int> batch_interval{this,     "batch_interval",
                                  0,        {0, 1 << 16},
                                  "cycles", "Minimum interval between batches accepted by an SM"};
    Parameter<int> memory_latency{this,         "memory_latency", 200,
                                  {0, 1 << 20}, "cycles",         "Latency of index reads"};

    Parameter<int> dispatches{
        this,         "dispatches", 0,
        {0, 1 << 20}, "dispatches", "Number of dispatches; if nonzero, they replace the draws"};
    Parameter<int> workgroups{this,         "workgroups", 4096,
                              {1, 1 << 30}, "workgroups", "Number of workgroups per dispatch"};
    Parameter<int> workgroup_size{this,          "workgroup_size",
                                  256,           {1, max_workgroup_invocations},
                                  "invocations", "Number of invocations per workgroup"};
    Parameter<int> registers{
        this, "registers", 32, {1, max_registers}, "registers", "Registers per invocation"};
    Parameter<int> shared_memory{
        this, "shared_memory", 0, {0, max_shared_memory_bytes}, "bytes", "Shared memory per workgroup"};
    Parameter<int> workgroup_cycles{this,     "workgroup_cycles",
                                    1000,     {0, 1 << 24},
                                    "cycles", "Time for which a workgroup is resident on its SM"};
};

std::vector<TriangleIndices> make_grid_mesh(const GigaThreadStimulus& stimulus) {
    std::vector<TriangleIndices> mesh;
    const std::uint32_t row_stride = stimulus.columns + 1;
    for (int cell = 0; cell < stimulus.columns * stimulus.rows; ++cell) {
        const std::uint32_t first = cell + cell / stimulus.columns;
        mesh.push_back({first, first + 1, first + row_stride});
        mesh.push_back({first + row_stride, first + 1, first + row_stride + 1});
    }
    RandomGenerator random(stimulus.seed);
    for (auto remaining_count = std::ssize(mesh); stimulus.shuffled && remaining_count > 1; --remaining_count)
        std::swap(mesh[remaining_count - 1], mesh[random.next_int(remaining_count)]);
    return mesh;
}

/// A draw completes when the SMs have accepted all its batches.
class DrawBench : public Bench {
public:
    DrawBench(const UnitBenchConfig& config, const GigaThreadStimulus& stimulus)
        : Bench(config.get_graphics_clock(), "draws"),
          config_(config.distributor),
          stimulus_(stimulus),
          mesh_(make_grid_mesh(stimulus)),
          distributor_("distributor", stepper, config.distributor, config.get_graphics_sm_count()),
          sms_("sm", config.get_graphics_sm_count(), stepper, Link(config.polymorph.batches)),
          memory_("memory", stepper, round_up(mesh_.size() * sizeof(TriangleIndices), 4096)),
          received_batches_(config.get_graphics_sm_count()) {
        draws_.output.bind(distributor_.draws);
        distributor_.memory.bind(memory_.input);
        memory_.latency = stimulus.memory_latency;
        std::memcpy(memory_.bytes.data(), mesh_.data(), mesh_.size() * sizeof(TriangleIndices));
        for (int sm = 0; sm < sms_.size(); ++sm) {
            distributor_.batches[sm].bind(sms_[sm].input);
            sms_[sm].accept_interval = stimulus.batch_interval;
            sms_[sm].on_packet = [this, sm](const Ref<Batch>& batch) {
                received_batches_[sm].push(batch);
                for (; !received_batches_[next_sm_].empty(); next_sm_ = (next_sm_ + 1) % sms_.size())
                    check_batch(*received_batches_[next_sm_].pop());
            };
        }
        add_expected_items(stimulus.draws);
        draws_.on_empty = [this] { add_draw(); };
        draws_.on_send = [this](const DrawRef&) { send_cycles_.push(draws_.now()); };
    }

    std::vector<Metric> compute_results() override {
        std::vector<Metric> metrics = Bench::compute_results();
        metrics.push_back(Metric::make_ratio("vertices_per_triangle", get_throughput_counter("vertices"),
                                             get_throughput_counter("triangles")));
        return metrics;
    }

private:
    void add_draw() {
        if (generated_draw_count_ == stimulus_.draws) return;
        const Ref<Draw> draw = Draw::make();
        draw->sequence_number = ++generated_draw_count_;
        draw->call = {.count = static_cast<std::uint32_t>(3 * mesh_.size()),
                      .instances = static_cast<std::uint32_t>(stimulus_.instances),
                      .index_bytes = sizeof(std::uint32_t)};
        draws_.enqueue(draw);
    }

    /// Checks that the batches, read from the SMs in round-robin order, reproduce the index buffer.
    void check_batch(const Batch& batch) {
        const auto& ids = batch.vertex_ids;
        expect(batch.draw->sequence_number == expected_draw_number_,
               "a batch of draw {} arrived during draw {}", batch.draw->sequence_number,
               expected_draw_number_);
        expect(std::ssize(ids) <= config_.batch_vertices &&
                   3 * std::ssize(batch.primitives) <= config_.batch_indices,
               "a batch of draw {} is too large", expected_draw_number_);
        std::set<std::pair<std::uint32_t, std::uint32_t>> vertices;
        for (std::size_t lane = 0; lane < ids.size(); ++lane)
            vertices.emplace(batch.get_instance(lane), ids[lane]);
        expect(vertices.size() == ids.size(), "a batch of draw {} contains a duplicate vertex",
               expected_draw_number_);
        for (const auto& [lanes, continues_strip, id] : batch.primitives) {
            const TriangleIndices indices{ids.at(lanes[0]), ids.at(lanes[1]), ids.at(lanes[2])};
            expect(id == next_triangle_index_ % mesh_.size() &&
                       batch.get_instance(lanes[0]) == next_triangle_index_ / mesh_.size() &&
                       indices == mesh_[id],
                   "triangle {} of draw {} is wrong", next_triangle_index_, expected_draw_number_);
            ++next_triangle_index_;
        }
        ++get_throughput_counter("batches");
        get_throughput_counter("triangles") += batch.primitives.size();
        get_throughput_counter("vertices") += ids.size();
        if (!batch.is_last_in_draw) return;
        expect(next_triangle_index_ == mesh_.size() * stimulus_.instances, "draw {} ended after {} triangles",
               expected_draw_number_, next_triangle_index_);
        complete_item(send_cycles_.pop(), draws_.now());
        next_triangle_index_ = 0;
        ++expected_draw_number_;
    }

    const DistributorConfig& config_;
    const GigaThreadStimulus& stimulus_;
    const std::vector<TriangleIndices> mesh_;
    stub::Source<DrawRef> draws_{"draws", stepper};
    PrimitiveDistributor distributor_;
    ModuleArray<stub::Sink<Ref<Batch>>> sms_;
    stub::Memory memory_;

    std::vector<Fifo<Ref<Batch>>> received_batches_;
    Fifo<Cycle> send_cycles_;
    int generated_draw_count_ = 0, next_sm_ = 0;
    std::uint64_t expected_draw_number_ = 1, next_triangle_index_ = 0;
};

/// A dispatch completes when the workgroup distributor returns it.
class DispatchBench : public Bench {
public:
    DispatchBench(const UnitBenchConfig& config, const GigaThreadStimulus& stimulus)
        : Bench(config.get_graphics_clock(), "dispatches"),
          stimulus_(stimulus),
          program_(make_program(stimulus)),
          workgroup_limit_(config.sm.compute_workgroup_limit(program_->header)),
          distributor_("workgroup_distributor", stepper, config.workgroup_distributor, config.sm,
                       config.get_sm_count()),
          sms_("sm", config.get_sm_count(), stepper, Link(config.sm.workgroup_queue)),
          completions_("completion", config.get_sm_count(), stepper),
          resident_counts_(config.get_sm_count()) {
        dispatches_.output.bind(distributor_.dispatches);
        distributor_.completed.bind(completed_.input);
        for (int sm = 0; sm < sms_.size(); ++sm) {
            distributor_.workgroups[sm].bind(sms_[sm].input);
            completions_[sm].output.bind(distributor_.finished[sm]);
            sms_[sm].on_packet = [this, sm](const Workgroup& workgroup) { start_workgroup(workgroup, sm); };
            completions_[sm].on_send = [this, sm](const Workgroup& workgroup) {
                --resident_counts_[sm];
                ++progress_.at(workgroup.dispatch->ordinal).finished_count;
            };
        }
        add_expected_items(stimulus.dispatches);
        dispatches_.on_empty = [this] { add_dispatch(); };
        dispatches_.on_send = [this](const DispatchRef& dispatch) {
            progress_[dispatch->ordinal] = {dispatches_.now(), std::vector<bool>(stimulus_.workgroups)};
        };
        completed_.on_packet = [this](const DispatchRef& dispatch) { complete_dispatch(*dispatch); };
    }

private:
    struct Progress {
        Cycle send_cycle = 0;
        std::vector<bool> is_started;
        int finished_count = 0;
    };

    static std::shared_ptr<const LoadedProgram> make_program(const GigaThreadStimulus& stimulus) {
        const auto program = std::make_shared<LoadedProgram>();
        program->header = {.stage = Stage::Compute,
                           .register_count = static_cast<std::uint16_t>(stimulus.registers),
                           .workgroup_size = {static_cast<std::uint16_t>(stimulus.workgroup_size), 1, 1},
                           .shared_memory_bytes = static_cast<std::uint32_t>(stimulus.shared_memory)};
        return program;
    }

    void add_dispatch() {
        if (generated_dispatch_count_ == stimulus_.dispatches) return;
        const Ref<Dispatch> dispatch = Dispatch::make();
        dispatch->sequence_number = dispatch->ordinal = ++generated_dispatch_count_;
        dispatch->call.count[0] = stimulus_.workgroups;
        dispatch->programs[Stage::Compute] = program_;
        dispatches_.enqueue(dispatch);
    }

    void start_workgroup(const Workgroup& workgroup, int sm) {
        std::vector<bool>& is_started = progress_.at(workgroup.dispatch->ordinal).is_started;
        const std::uint32_t id = workgroup.id[0];
        expect(id < is_started.size() && !is_started[id],
               "workgroup {} of dispatch {} is duplicated or out of range", id, workgroup.dispatch->ordinal);
        is_started[id] = true;
        expect(++resident_counts_[sm] <= workgroup_limit_, "SM {} holds more than {} workgroups", sm,
               workgroup_limit_);
        ++get_throughput_counter("workgroups");
        completions_[sm].enqueue(workgroup, dispatches_.now() + stimulus_.workgroup_cycles);
    }

    void complete_dispatch(const Dispatch& dispatch) {
        const Progress& progress = progress_.at(dispatch.ordinal);
        expect(progress.finished_count == stimulus_.workgroups, "dispatch {} ended after {} workgroups",
               dispatch.ordinal, progress.finished_count);
        complete_item(progress.send_cycle, dispatches_.now());
        progress_.erase(dispatch.ordinal);
    }

    const GigaThreadStimulus& stimulus_;
    const std::shared_ptr<const LoadedProgram> program_;
    const int workgroup_limit_;
    stub::Source<DispatchRef> dispatches_{"dispatches", stepper};
    WorkgroupDistributor distributor_;
    ModuleArray<stub::Sink<Workgroup>> sms_;
    ModuleArray<stub::Source<Workgroup>> completions_;
    stub::Sink<DispatchRef> completed_{"completed", stepper};

    std::vector<int> resident_counts_;
    std::map<std::uint64_t, Progress> progress_;
    int generated_dispatch_count_ = 0;
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    UnitBenchConfig config;
    GigaThreadStimulus stimulus(config);
    const BenchProgram program{.unit = "giga-thread",
                               .help =
                                   "Distributes a mesh or workgroups to the SMs through the Giga Thread "
                                   "Engine, and checks every triangle or workgroup.",
                               .preset = default_preset_name};
    return run_bench(argc, argv, program, config, [&](const std::string&) -> std::unique_ptr<Bench> {
        if (stimulus.dispatches > 0) return std::make_unique<DispatchBench>(config, stimulus);
        return std::make_unique<DrawBench>(config, stimulus);
    });
}

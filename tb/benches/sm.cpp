#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/sm/l1_cache.h"
#include "model/sm/shader_core.h"
#include "tb/benches/common/unit_bench.h"

namespace trilife {
namespace {

constexpr float fma_multiplier = 1.0001F, texel_scale = 0x1p-10F;
constexpr int variant_count = 7;         // Warps and workgroups use this many sets of seeds in turn.
constexpr int result_slot_count = 2048;  // It exceeds the number of workgroups in flight.

struct KernelStimulus : Stimulus {
    using Stimulus::Stimulus;

    Parameter<int> warps{this, "warps", 512, {1, 1 << 28}, "warps", "Number of warps to run"};
    Parameter<int> chains{this,    "chains", 4,
                          {1, 64}, "values", "Number of independent dependency chains per thread"};
    Parameter<int> trips{this, "trips", 4, {1, 256}, "trips", "Trip count of the kernel's loop"};
    Parameter<int> paths{this,   "paths", 1,
                         {1, 8}, "paths", "Number of divergent paths in the loop; each thread takes one"};
    Parameter<int> fmas{this, "fmas", 8, {0, 256}, "instructions", "Number of FMAs per path and chain"};
    Parameter<int> roots{this,    "roots",        0,
                         {0, 16}, "instructions", "Number of square roots per path and chain"};
    Parameter<int> textures{this,    "textures",     0,
                            {0, 16}, "instructions", "Number of texture reads per path and chain"};
    Parameter<int> texture_latency{this,         "texture_latency", 300,
                                   {0, 1 << 20}, "cycles",          "Latency of every texture read"};
    Parameter<int> memory_latency{this,     "memory_latency",
                                  200,      {0, 1 << 20},
                                  "cycles", "Latency of instruction fetches, spills and global accesses"};
    Parameter<int> workgroup_size{
        this,      "workgroup_size",
        0,         {0, max_workgroup_invocations},
        "threads", "Threads per workgroup of a compute kernel, or 0 for a pixel shader"};
    Parameter<int> exchanges{
        this,
        "exchanges",
        0,
        {0, 16},
        "exchanges",
        "Number of times per trip that the threads of a workgroup pass a value on through shared memory"};
    Parameter<int> shared_stride{
        this,    "shared_stride", 1,
        {1, 64}, "words",         "Distance in shared memory between the values of consecutive threads"};

    bool is_compute() const { return workgroup_size > 0; }
    /// Returns the number of threads in a work item, which is a workgroup or a pixel warp.
    int get_item_thread_count() const { return is_compute() ? workgroup_size() : warp_size; }
    int get_item_count() const {
        return divide_round_up(warps(), divide_round_up(get_item_thread_count(), warp_size));
    }

protected:
    void check() const override {
        require(is_compute() || exchanges == 0, {&exchanges, &workgroup_size},
                "only a compute kernel has shared memory");
        require(4U * workgroup_size * shared_stride <= max_shared_memory_bytes,
                {&shared_stride, &workgroup_size},
                "the values exceed the 48 KiB of shared memory that a workgroup can have");
    }
};

std::string generate_kernel_source(const KernelStimulus& kernel) {
    const auto repeat_for_each_chain = [&](int repeat_count, const std::string& statement) {
        std::string text;
        for (int i = 0; i < repeat_count * kernel.chains; ++i)
            text += fmt::format(fmt::runtime(statement), i % kernel.chains);
        return text;
    };
    std::string text = "#version 430\nuniform sampler2D map;\n";
    if (kernel.is_compute())
        text += fmt::format(
            "layout(local_size_x = {0}) in; shared float values[{0} * {1}];\n"
            "layout(std430, binding = 0) readonly buffer Seeds {{ float seeds[]; }};\n"
            "layout(std430, binding = 1) writeonly buffer Results {{ float results[]; }};\n"
            "void main() {{\nuint thread = gl_LocalInvocationID.x;\n"
            "float seed = seeds[gl_WorkGroupID.y * {0}u + thread]; vec4 color;\n",
            kernel.workgroup_size(), kernel.shared_stride());
    else
        text += "flat in float seed; out vec4 color;\nvoid main() {\n";
    text += repeat_for_each_chain(1, "float v{0} = seed + {0}.0;\n");
    text += fmt::format("int path = int(seed) % {};\nfor (int trip = 0; trip < {}; ++trip) {{\n",
                        kernel.paths(), kernel.trips());
    for (int path = 0; path < kernel.paths; ++path) {
        text += path + 1 < kernel.paths ? fmt::format("if (path == {}) {{\n", path) : "{\n";
        text += repeat_for_each_chain(kernel.fmas,
                                      fmt::format("v{{0}} = fma(v{{0}}, {}, {}.5);\n", fma_multiplier, path));
        text += repeat_for_each_chain(kernel.roots, "v{0} += sqrt(v{0});\n");
        text += repeat_for_each_chain(kernel.textures, "v{0} += textureLod(map, vec2(v{0}), 0.0).x;\n");
        text += path + 1 < kernel.paths ? "} else " : "}\n";
    }
    for (int i = 0; i < kernel.exchanges; ++i)
        text += fmt::format(
            "values[thread * {1}u] = v0; barrier();\n"
            "v0 = values[(thread + 1u) % {0}u * {1}u]; barrier();\n",
            kernel.workgroup_size(), kernel.shared_stride());
    text += "}\ncolor = vec4(0);\n" + repeat_for_each_chain(1, "color.x += v{0};\n");
    return text + (kernel.is_compute() ? "results[gl_GlobalInvocationID.x] = color.x;\n}\n" : "}\n");
}

/// Evaluates the kernel on the host, for the threads of one work item.
std::vector<float> compute_expected_results(const KernelStimulus& kernel, const std::vector<float>& seeds) {
    std::vector<float> sums(seeds.size());
    for (int chain = 0; chain < kernel.chains; ++chain) {
        std::vector<float> values = seeds;
        for (float& value : values) value += static_cast<float>(chain);
        for (int trip = 0; trip < kernel.trips; ++trip) {
            for (std::size_t thread = 0; thread < seeds.size(); ++thread) {
                const int path = static_cast<int>(seeds[thread]) % kernel.paths;
                float& value = values[thread];
                for (int i = 0; i < kernel.fmas; ++i)
                    value = std::fma(value, fma_multiplier, static_cast<float>(path) + 0.5F);
                for (int i = 0; i < kernel.roots; ++i) value += std::sqrt(value);
                for (int i = 0; i < kernel.textures; ++i) value += texel_scale * value;
            }
            if (chain == 0)
                std::rotate(values.begin(), values.begin() + kernel.exchanges % std::ssize(values),
                            values.end());
        }
        std::ranges::transform(sums, values, sums.begin(), std::plus());
    }
    return sums;
}

struct KernelTask : Pooled<KernelTask, DrawTask> {
    std::span<const float> seeds;
    int variant = 0;
    Cycle send_cycle = 0;

    void write_inputs(Lanes* rows) const override {
        for (int row = 0; row < draw->get_header(Stage::Pixel).input_row_count; ++row)
            std::memcpy(&rows[row], seeds.data(), sizeof(Lanes));
    }
    void clear() { draw.reset(); }
};

/// Tests a shader core and its L1. The texture stub returns the coordinate times `texel_scale`.
class SmBench : public Bench {
public:
    SmBench(const UnitBenchConfig& config, const KernelStimulus& kernel)
        : Bench(config.get_sm_clock(), kernel.is_compute() ? "workgroups" : "warps"),
          core_("core", stepper, config.sm, 0, 1),
          l1_("l1", stepper, config.sm.l1) {
        bind_ports(kernel);
        RandomGenerator random(kernel.seed);
        for (int variant = 0; variant < variant_count; ++variant) {
            for (int thread = 0; thread < kernel.get_item_thread_count(); ++thread)
                seeds_[variant].push_back(static_cast<float>(random.next_int(1000)));
            expected_[variant] = compute_expected_results(kernel, seeds_[variant]);
        }
        add_expected_items(kernel.get_item_count());
        if (kernel.is_compute())
            generate_workgroups(kernel, config.compiler);
        else
            generate_pixel_warps(kernel, config.compiler);
    }

    std::vector<Metric> compute_results() override {
        get_throughput_counter("warp_instructions") =
            get_object_by_name<Counter>("core.warp_instructions").value();
        std::vector<Metric> metrics = Bench::compute_results();
        const ShaderHeader& header =
            draw_ ? draw_->get_header(Stage::Pixel) : dispatch_->get_header(Stage::Compute);
        metrics.push_back({"registers", std::uint64_t{header.register_count}});
        if (dispatch_)
            metrics.push_back(
                {"bank_conflicts", get_object_by_name<Counter>("core.shared_memory.bank_conflicts").value()});
        return metrics;
    }

private:
    void bind_ports(const KernelStimulus& kernel) {
        vertices_.output.bind(core_.vertex_warps);
        pixels_.output.bind(core_.pixel_warps);
        core_.shaded_vertices.bind(shaded_vertices_.input);
        core_.shaded_pixels.bind(shaded_pixels_.input);
        workgroups_.output.bind(core_.workgroups);
        core_.finished_workgroups.bind(finished_workgroups_.input);
        core_.texture_requests.bind(texture_requests_.input);
        texture_replies_.output.bind(core_.texture_replies);
        core_.local_requests.bind(l1_.local_requests);
        l1_.local_replies.bind(core_.local_replies);
        core_.global_requests.bind(l1_.global_requests);
        l1_.global_replies.bind(core_.global_replies);
        for (MemoryInput* unused : {&l1_.attribute_reads, &l1_.attribute_writes})
            rings_.add("ring", stepper).output.bind(*unused);
        for (MemoryOutput* client :
             {&core_.instruction_memory, &core_.constant_memory, &l1_.local_memory, &l1_.attribute_memory}) {
            stub::Memory& memory = memories_.add("memory", stepper, 0);
            memory.latency = kernel.memory_latency;
            client->bind(memory.input);
        }
        global_memory_.latency = kernel.memory_latency;
        l1_.global_memory.bind(global_memory_.input);
        texture_requests_.input.evaluator = [](const Ref<TextureRequest>& request) {
            const TextureOperands& operands = request->operands;
            for (int lane = 0; lane < warp_size; ++lane)
                if (operands.lanes >> lane & 1)
                    operands.result[0]->set_float(lane,
                                                  texel_scale * operands.coordinate[0]->get_float(lane));
        };
        texture_requests_.on_packet = [this, &kernel](const Ref<TextureRequest>& request) {
            texture_replies_.enqueue(request, core_.now() + kernel.texture_latency);
        };
    }

    void generate_pixel_warps(const KernelStimulus& kernel, const CompilerConfig& config) {
        draw_ = compile_draw(
            "#version 430\nin vec4 corner; flat out float seed;\n"
            "void main() { gl_Position = corner; seed = corner.x; }",
            generate_kernel_source(kernel), config);
        pixels_.on_empty = [this, &kernel] {
            if (generated_count_ < kernel.warps)
                pixels_.enqueue(make_task(generated_count_++ % variant_count));
        };
        pixels_.on_send = [this](const Ref<WarpTask>& task) {
            static_cast<KernelTask&>(*task).send_cycle = pixels_.now();
        };
        shaded_pixels_.on_packet = [this](const Ref<WarpTask>& packet) {
            const auto& task = static_cast<const KernelTask&>(*packet);
            check_results(&task.outputs[draw_->get_header(Stage::Pixel).color_row[0]], task.variant);
            complete_item(task.send_cycle, core_.now());
        };
    }

    /// A workgroup's x coordinate selects its slot in the results, and its y coordinate selects its seeds.
    void generate_workgroups(const KernelStimulus& kernel, const CompilerConfig& config) {
        const std::uint32_t item_bytes = sizeof(float) * kernel.workgroup_size;
        const BufferBinding seeds{0, variant_count * item_bytes};
        const BufferBinding results{round_up(seeds.bytes, max_request_bytes), result_slot_count * item_bytes};
        dispatch_ = compile_dispatch(generate_kernel_source(kernel), {seeds, results}, config);
        global_memory_.bytes.resize(results.address + results.bytes);
        for (std::size_t variant = 0; variant < variant_count; ++variant)
            std::memcpy(&global_memory_.bytes[variant * item_bytes], seeds_[variant].data(), item_bytes);
        workgroups_.on_empty = [this, &kernel] {
            if (generated_count_ == kernel.get_item_count()) return;
            const auto index = static_cast<std::uint32_t>(generated_count_++);
            workgroups_.enqueue({dispatch_, {index % result_slot_count, index % variant_count, 0}});
        };
        workgroups_.on_send = [this](const Workgroup& workgroup) {
            send_cycles_[workgroup.id[0]] = workgroups_.now();
        };
        finished_workgroups_.on_packet = [this, results, item_bytes](const Workgroup& workgroup) {
            if (!(workgroup.events & Workgroup::completed)) return;
            check_results(&global_memory_.bytes[results.address + Address{item_bytes} * workgroup.id[0]],
                          workgroup.id[1]);
            complete_item(send_cycles_[workgroup.id[0]], core_.now());
        };
    }

    Ref<WarpTask> make_task(int variant) const {
        const Ref<KernelTask> task = KernelTask::make();
        task->draw = draw_;
        task->stage = Stage::Pixel;
        task->active_lanes = task->live_lanes = all_lanes;
        task->variant = variant;
        task->seeds = seeds_[variant];
        return task;
    }

    /// `results` points to one float per thread of the work item.
    void check_results(const void* results, std::size_t variant) {
        for (std::size_t thread = 0; thread < seeds_[variant].size(); ++thread) {
            float result = 0;
            std::memcpy(&result, static_cast<const std::byte*>(results) + thread * sizeof result,
                        sizeof result);
            expect(result == expected_[variant][thread], "the thread with seed {} computed {}, expected {}",
                   seeds_[variant][thread], result, expected_[variant][thread]);
        }
    }

    std::array<std::vector<float>, variant_count> seeds_, expected_;
    std::array<Cycle, result_slot_count> send_cycles_{};
    Ref<Draw> draw_;          // Null for a compute kernel.
    Ref<Dispatch> dispatch_;  // Null for a pixel shader.
    stub::Source<Ref<WarpTask>> vertices_{"vertices", stepper}, pixels_{"pixels", stepper};
    ShaderCore core_;
    L1Cache l1_;
    stub::Sink<Ref<WarpTask>> shaded_vertices_{"shaded_vertices", stepper},
        shaded_pixels_{"shaded_pixels", stepper};
    stub::Sink<Ref<TextureRequest>> texture_requests_{"texture_requests", stepper};
    stub::Source<Ref<TextureRequest>> texture_replies_{"texture_replies", stepper};
    stub::Source<Workgroup> workgroups_{"workgroups", stepper};
    stub::Sink<Workgroup> finished_workgroups_{"finished_workgroups", stepper};
    stub::Memory global_memory_{"global_memory", stepper, 0};
    ModuleArray<stub::Requester> rings_;
    ModuleArray<stub::Memory> memories_;
    int generated_count_ = 0;
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    return run_unit_bench<SmBench, KernelStimulus>(
        argc, argv,
        {"sm", "Runs warps or workgroups of a generated kernel on one SM, and checks every thread's result.",
         "warps"});
}

// Example of a custom testbench: it modifies the config, draws a triangle through the API and prints the
// result. The GPU's waveforms are written to out/, and those of the custom module to own.vcd.
#include <fmt/format.h>

#include "tb/common/waves/waves.h"
#include "tb/system/system.h"

using namespace trilife;

namespace {

struct Timer : sc_core::sc_module {
    sc_core::sc_signal<int> microseconds{"microseconds"};

    SC_CTOR(Timer) { SC_THREAD(count_microseconds); }

    void count_microseconds() {
        while (true) {
            wait(1, sc_core::SC_US);
            microseconds = microseconds + 1;
        }
    }
};

}  // namespace

int sc_main(int /*argc*/, char* /*argv*/[]) {
    SystemConfig config;
    config.gpcs = 2;
    System system(config);
    Device& device = system.device;

    // Custom modules and trace files must be created before the first wait.
    Timer timer("timer");
    sc_core::sc_trace_file* trace = sc_core::sc_create_vcd_trace_file("own");
    sc_trace(trace, timer.microseconds, "microseconds");
    OutputFolder output_directory("out");
    Waves waves({.vcd = true}, output_directory);

    ShaderSource vertex, pixel;
    vertex.text = "#version 330\nin vec4 position; void main() { gl_Position = position; }";
    pixel.text = "#version 330\nuniform vec4 tint; out vec4 color; void main() { color = tint; }";
    const ProgramRef program = device.create_program(vertex, pixel);
    const std::array<float, 6> positions{-1, -1, 1, -1, 0, 1};
    const ImageRef target = device.create_image({.width = 32, .height = 8});
    const QueryRef start_query = device.create_query(), end_query = device.create_query(),
                   occlusion_query = device.create_query();

    CommandBuffer commands;
    commands.set_targets({.color = {target}});
    commands.clear({.color = {{0, 0, 0, 1}}});
    commands.bind_pipeline(device.create_pipeline({.program = program}));
    commands.bind_vertex_input(
        {.attributes = {
             {.name = "position", .buffer = device.create_buffer(bytes_of(positions)), .components = 2}}});
    commands.set_uniform("tint", {1, 0.5, 0, 1});
    commands.write_timestamp(start_query);
    commands.begin_query(occlusion_query);
    commands.draw({.count = 3});
    commands.end_query();
    commands.write_timestamp(end_query);
    device.submit(commands);

    const std::vector<std::uint8_t> rgba = device.read_rgba8(target);
    for (int y = 7; y >= 0; --y) {
        for (int x = 0; x < 32; ++x) fmt::print("{}", rgba[4 * (32 * y + x)] ? '#' : '.');
        fmt::print("\n");
    }
    fmt::print("{} samples in {} ns\n", device.result(occlusion_query),
               (device.result(end_query) - device.result(start_query)) / 1000);
    waves.finish();
    output_directory.commit();
    sc_core::sc_close_vcd_trace_file(trace);
    return 0;
}

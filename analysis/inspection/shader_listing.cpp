#include "analysis/inspection/shader_listing.h"

#include <fmt/format.h>

#include "analysis/statistics/warnings.h"
#include "driver/compiler/listing.h"
#include "model/gpu/gpu.h"

namespace trilife {

ShaderListing::ShaderListing(Gpu& gpu, std::function<ShaderRef(Address)> find_shader)
    : find_shader_(std::move(find_shader)) {
    for (Gpc& gpc : gpu.gpcs)
        for (Sm& sm : gpc.sms)
            sm.core.warp_launched.add_listener([this](const WarpTask& task, int, int) {
                const LoadedProgram& program = task.get_context().get_program(task.stage);
                if (shaders_by_program_id_.contains(program.unique_id)) return;
                if (ShaderRef shader = find_shader_(program.address))
                    shaders_by_program_id_[program.unique_id] = std::move(shader);
            });
}

std::string ShaderListing::format_text() const {
    // A shader has a new number each time that the GPU loads it again.
    std::map<const CompiledShader*, std::vector<std::uint64_t>> program_ids;
    for (const auto& [program_id, shader] : shaders_by_program_id_)
        program_ids[shader.get()].push_back(program_id);
    std::string text;
    for (const auto& [program_id, shader] : shaders_by_program_id_) {
        const std::vector<std::uint64_t>& ids = program_ids[shader.get()];
        if (program_id == ids.front())
            text += fmt::format("shader {}: {} shader, {}\n\n{}\n", fmt::join(ids, ", "),
                                get_stage_name(shader->header.stage),
                                to_printable_text(shader->source.get_origin(0).to_string()),
                                format_disassembly(*shader));
    }
    return text;
}

}  // namespace trilife

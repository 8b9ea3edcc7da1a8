// Shader modules and pipelines.
#include <bit>
#include <cstring>

#include "driver/vulkan/server/pipeline_state.h"
#include "driver/vulkan/server/server.h"

namespace trilife::vulkan {
namespace {

std::map<std::uint32_t, std::uint64_t> convert_specialization(const VkSpecializationInfo& info) {
    std::map<std::uint32_t, std::uint64_t> constants;
    for (const VkSpecializationMapEntry& entry : to_span(info.pMapEntries, info.mapEntryCount)) {
        require(entry.size <= sizeof(std::uint64_t) && entry.offset + entry.size <= info.dataSize,
                "specialization constant {} is outside its data", entry.constantID);
        if (entry.size > 0)
            std::memcpy(&constants[entry.constantID],
                        static_cast<const std::uint8_t*>(info.pData) + entry.offset, entry.size);
    }
    return constants;
}

/// Returns the program of `stages`, and stores the names of their modules in `name`.
ProgramRef get_or_create_program(Server& server, std::span<const VkPipelineShaderStageCreateInfo> stages,
                                 std::string& name) {
    ProgramSource source{};
    std::string key;
    for (const VkPipelineShaderStageCreateInfo& info : stages) {
        // The stages have the numbers of Vulkan's stage bits.
        const Stage stage = convert_enum(std::countr_zero(static_cast<std::uint32_t>(info.stage)),
                                         Stage::Compute, "shader stage");
        ShaderSource& shader = source[stage].emplace(server.shader_modules[info.module]);
        shader.entry = info.pName;
        if (info.pSpecializationInfo)
            shader.specialization = convert_specialization(*info.pSpecializationInfo);
        key += fmt::format("|{} {} {} {}", get_stage_name(stage), static_cast<void*>(info.module),
                           shader.entry.size(), shader.entry);
        for (const auto& [id, bits] : shader.specialization) key += fmt::format(" {}={}", id, bits);
        name += (name.empty() ? "" : " + ") + shader.origin.file;
    }
    ProgramRef program = server.programs[key].lock();
    if (program) return program;
    server.programs.erase(key);
    program = server.core.create_program(compile_program(source, server.compiler_config, {.is_vulkan = true}),
                                         UniformStorage::Buffers);
    server.complete_work();
    server.used_memory_end =
        std::max(server.used_memory_end, program->memory->address + program->memory->bytes);
    server.programs[key] = program;
    return program;
}

/// Creates a pipeline and responds. One that cannot be compiled is an error for the program, not for the
/// simulator.
void create_pipeline(Server& server, VkPipeline handle, PipelineObject pipeline,
                     std::span<const VkPipelineShaderStageCreateInfo> stages) {
    try {
        pipeline.state.info.program = get_or_create_program(server, stages, pipeline.name);
    } catch (const InputError& error) {
        server.warnings.push_back(fmt::format("a pipeline cannot be created: {}", error.what()));
        return server.link.send_response(VK_ERROR_UNKNOWN, {});
    }
    server.pipelines.add(handle, std::make_shared<PipelineObject>(std::move(pipeline)));
    server.link.send_response(VK_SUCCESS, {});
}

}  // namespace

void execute_call(Server& server, const calls::CreateShaderModule& call) {
    const std::span words =
        to_span(call.pCreateInfo->pCode, call.pCreateInfo->codeSize / sizeof(std::uint32_t));
    server.shader_modules.add(*call.pShaderModule,
                              {.language = ShaderLanguage::Spirv,
                               .text = {reinterpret_cast<const char*>(words.data()), words.size_bytes()},
                               .origin = {fmt::format("shader {}", ++server.shader_module_count)}});
}

void execute_call(Server& server, const calls::DestroyShaderModule& call) {
    server.shader_modules.erase(call.shaderModule);
}

// The ICD sends one pipeline per call.

void execute_call(Server& server, const calls::CreateGraphicsPipelines& call) {
    const VkGraphicsPipelineCreateInfo& info = get_required(call.pCreateInfos, "pCreateInfos");
    create_pipeline(server, *call.pPipelines, convert_pipeline_state(info),
                    to_span(info.pStages, info.stageCount));
}

void execute_call(Server& server, const calls::CreateComputePipelines& call) {
    const VkComputePipelineCreateInfo& info = get_required(call.pCreateInfos, "pCreateInfos");
    create_pipeline(server, *call.pPipelines, {}, {&info.stage, 1});
}

void execute_call(Server& server, const calls::DestroyPipeline& call) {
    server.pipelines.erase(call.pipeline);
    // Purging after a fixed share of the destructions keeps the cost of each constant.
    if (++server.destroyed_pipeline_count < server.programs.size() / 2) return;
    server.destroyed_pipeline_count = 0;
    std::erase_if(server.programs, [](const auto& entry) { return entry.second.expired(); });
}

// Shaders find their descriptors by set and binding. A capture has the layouts for replays on other drivers.
void execute_call(Server&, const calls::CreatePipelineLayout&) {}
void execute_call(Server&, const calls::DestroyPipelineLayout&) {}

}  // namespace trilife::vulkan

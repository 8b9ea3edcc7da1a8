// Render passes, pipelines and pipeline caches.
#include <cstring>

#include "driver/vulkan/icd/connection.h"
#include "driver/vulkan/icd/entry_points.h"
#include "driver/vulkan/icd/handle_map.h"

namespace trilife::vulkan {
namespace {

struct SubpassUsage {
    bool has_color = false, has_depth_stencil = false;
};
using RenderPassUsages = HandleMap<VkRenderPass, std::vector<SubpassUsage>>;

template <class Call, class Info>
VkResult create_render_pass(const Info* info, VkRenderPass* render_pass) {
    const auto is_used = [](const auto& reference) { return reference.attachment != VK_ATTACHMENT_UNUSED; };
    std::vector<SubpassUsage> usages;
    for (const auto& subpass : to_span(info->pSubpasses, info->subpassCount))
        usages.push_back(
            {std::ranges::any_of(to_span(subpass.pColorAttachments, subpass.colorAttachmentCount), is_used),
             subpass.pDepthStencilAttachment && is_used(*subpass.pDepthStencilAttachment)});
    assign_handle(render_pass);
    RenderPassUsages::get_instance().insert(*render_pass, std::move(usages));
    send_call(Call{info, render_pass});
    return VK_SUCCESS;
}

SubpassUsage get_subpass_usage(const VkGraphicsPipelineCreateInfo& info) {
    if (info.renderPass) {
        const std::vector<SubpassUsage> usages = RenderPassUsages::get_instance().get_value(info.renderPass);
        return info.subpass < usages.size() ? usages[info.subpass] : SubpassUsage{};
    }
    const auto* rendering =
        find_in_chain<VkPipelineRenderingCreateInfo>(info, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (!rendering) return {};
    const auto is_used = [](VkFormat format) { return format != VK_FORMAT_UNDEFINED; };
    return {std::ranges::any_of(to_span(rendering->pColorAttachmentFormats, rendering->colorAttachmentCount),
                                is_used),
            is_used(rendering->depthAttachmentFormat) || is_used(rendering->stencilAttachmentFormat)};
}

/// Sets the pointers that Vulkan ignores to null, because they may dangle. `viewport_state` receives a copy
/// of that state.
void clear_ignored_pointers(VkGraphicsPipelineCreateInfo& info,
                            VkPipelineViewportStateCreateInfo& viewport_state) {
    if (std::ranges::count(to_span(info.pStages, info.stageCount), VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                           &VkPipelineShaderStageCreateInfo::stage) == 0)
        info.pTessellationState = nullptr;
    if (info.renderPass) info.pNext = nullptr;  // Only VkPipelineRenderingCreateInfo extends it.
    const bool is_discarding = info.pRasterizationState->rasterizerDiscardEnable;
    const SubpassUsage usage = is_discarding ? SubpassUsage{} : get_subpass_usage(info);
    if (!usage.has_color) info.pColorBlendState = nullptr;
    if (!usage.has_depth_stencil) info.pDepthStencilState = nullptr;
    if (is_discarding) {
        info.pViewportState = nullptr;
        info.pMultisampleState = nullptr;
    }
    if (!info.pViewportState || !info.pDynamicState) return;
    viewport_state = *info.pViewportState;
    info.pViewportState = &viewport_state;
    for (const VkDynamicState state :
         to_span(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount)) {
        if (state == VK_DYNAMIC_STATE_VIEWPORT || state == VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)
            viewport_state.pViewports = nullptr;
        if (state == VK_DYNAMIC_STATE_SCISSOR || state == VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT)
            viewport_state.pScissors = nullptr;
    }
}

/// Creates one pipeline. If that fails, it stores the error in `result` and nulls the handle.
template <class Call, class Info>
void create_pipeline(const Info& info, VkPipeline& pipeline, VkResult& result) {
    assign_handle(&pipeline);
    if (const VkResult error = request_call(Call{VK_NULL_HANDLE, 1, &info, &pipeline}).result;
        error != VK_SUCCESS) {
        pipeline = VK_NULL_HANDLE;
        result = error;
    }
}

}  // namespace

VkResult vkCreateRenderPass(VkDevice, const VkRenderPassCreateInfo* info, const VkAllocationCallbacks*,
                            VkRenderPass* render_pass) {
    return create_render_pass<calls::CreateRenderPass>(info, render_pass);
}

VkResult vkCreateRenderPass2(VkDevice, const VkRenderPassCreateInfo2* info, const VkAllocationCallbacks*,
                             VkRenderPass* render_pass) {
    return create_render_pass<calls::CreateRenderPass2>(info, render_pass);
}

void vkDestroyRenderPass(VkDevice, VkRenderPass render_pass, const VkAllocationCallbacks*) {
    RenderPassUsages::get_instance().erase(render_pass);
    send_call(calls::DestroyRenderPass{render_pass});
}

void vkGetRenderAreaGranularity(VkDevice, VkRenderPass, VkExtent2D* granularity) {
    *granularity = {1, 1};
}

VkResult vkCreateGraphicsPipelines(VkDevice, VkPipelineCache, std::uint32_t count,
                                   const VkGraphicsPipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                   VkPipeline* pipelines) {
    VkResult result = VK_SUCCESS;
    for (std::uint32_t i = 0; i < count; ++i) {
        VkGraphicsPipelineCreateInfo info = infos[i];
        VkPipelineViewportStateCreateInfo viewport_state;
        clear_ignored_pointers(info, viewport_state);
        create_pipeline<calls::CreateGraphicsPipelines>(info, pipelines[i], result);
    }
    return result;
}

VkResult vkCreateComputePipelines(VkDevice, VkPipelineCache, std::uint32_t count,
                                  const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks*,
                                  VkPipeline* pipelines) {
    VkResult result = VK_SUCCESS;
    for (std::uint32_t i = 0; i < count; ++i)
        create_pipeline<calls::CreateComputePipelines>(infos[i], pipelines[i], result);
    return result;
}

// Shader binaries depend on the config, so a pipeline cache stores nothing but its header.

VkResult vkCreatePipelineCache(VkDevice, const VkPipelineCacheCreateInfo*, const VkAllocationCallbacks*,
                               VkPipelineCache* cache) {
    assign_handle(cache);
    return VK_SUCCESS;
}

void vkDestroyPipelineCache(VkDevice, VkPipelineCache, const VkAllocationCallbacks*) {}

VkResult vkMergePipelineCaches(VkDevice, VkPipelineCache, std::uint32_t, const VkPipelineCache*) {
    return VK_SUCCESS;
}

VkResult vkGetPipelineCacheData(VkDevice, VkPipelineCache, std::size_t* bytes, void* data) {
    VkPhysicalDeviceProperties device;
    vkGetPhysicalDeviceProperties(VK_NULL_HANDLE, &device);
    VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                           device.vendorID, device.deviceID};
    std::ranges::copy(device.pipelineCacheUUID, header.pipelineCacheUUID);
    *bytes = data && *bytes < sizeof header ? 0 : sizeof header;
    if (data) std::memcpy(data, &header, *bytes);
    return *bytes ? VK_SUCCESS : VK_INCOMPLETE;
}

}  // namespace trilife::vulkan

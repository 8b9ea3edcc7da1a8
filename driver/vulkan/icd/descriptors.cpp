// Descriptor sets, and the update templates and push descriptors that the ICD expands.
#include <deque>
#include <map>

#include "driver/vulkan/icd/command_buffer.h"
#include "driver/vulkan/icd/connection.h"
#include "driver/vulkan/icd/handle_map.h"
#include "driver/vulkan/protocol/device_model.h"

namespace trilife::vulkan {
namespace {

struct UpdateTemplate {
    std::vector<VkDescriptorUpdateTemplateEntry> entries;
    VkPipelineBindPoint bind_point;
};

/// For each binding of a push descriptor set, the immutable sampler of each element, or a null handle.
using PushLayout = std::map<std::uint32_t, std::vector<VkSampler>>;
using PushLayouts = HandleMap<VkDescriptorSetLayout, PushLayout>;

/// Shaders find their descriptors by set and binding, so only the push descriptor set needs its layout.
struct PipelineLayout {
    PushLayout push_layout;
};

std::vector<VkWriteDescriptorSet> expand_template(const UpdateTemplate& update, VkDescriptorSet set,
                                                  const void* data) {
    std::vector<VkWriteDescriptorSet> writes;
    for (const VkDescriptorUpdateTemplateEntry& entry : update.entries)
        for (std::uint32_t i = 0; i < entry.descriptorCount; ++i) {
            // The encoder reads only the pointer that suits the type.
            const void* descriptor = static_cast<const std::uint8_t*>(data) + entry.offset + i * entry.stride;
            writes.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, entry.dstBinding,
                              entry.dstArrayElement + i, 1, entry.descriptorType,
                              static_cast<const VkDescriptorImageInfo*>(descriptor),
                              static_cast<const VkDescriptorBufferInfo*>(descriptor),
                              static_cast<const VkBufferView*>(descriptor)});
        }
    return writes;
}

/// Returns the write of descriptor `index` of `source` alone. `image` receives its image info.
VkWriteDescriptorSet extract_write(const VkWriteDescriptorSet& source, std::uint32_t index,
                                   VkSampler immutable_sampler, VkDescriptorImageInfo& image) {
    VkWriteDescriptorSet write{.sType = source.sType,
                               .descriptorCount = 1,
                               .descriptorType = source.descriptorType,
                               .pImageInfo = &image};
    if (has_buffer_info(write.descriptorType))
        write.pBufferInfo = source.pBufferInfo + index;
    else if (has_buffer_view(write.descriptorType))
        write.pTexelBufferView = source.pTexelBufferView + index;
    else if (write.descriptorType != VK_DESCRIPTOR_TYPE_SAMPLER || !immutable_sampler)
        image = source.pImageInfo[index];
    if (immutable_sampler) image.sampler = immutable_sampler;
    return write;
}

}  // namespace

VkResult vkCreateDescriptorSetLayout(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                     const VkAllocationCallbacks*, VkDescriptorSetLayout* layout) {
    assign_handle(layout);
    if (info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) {
        PushLayout push_layout;
        for (const VkDescriptorSetLayoutBinding& binding : to_span(info->pBindings, info->bindingCount)) {
            std::vector<VkSampler>& samplers = push_layout[binding.binding];
            samplers.resize(binding.descriptorCount);
            if (has_sampler(binding.descriptorType))
                std::ranges::copy(to_span(binding.pImmutableSamplers, binding.descriptorCount),
                                  samplers.begin());
        }
        PushLayouts::get_instance().insert(*layout, std::move(push_layout));
    }
    send_call(calls::CreateDescriptorSetLayout{info, layout});
    return get_device_status();
}

void vkDestroyDescriptorSetLayout(VkDevice, VkDescriptorSetLayout layout, const VkAllocationCallbacks*) {
    PushLayouts::get_instance().erase(layout);
    send_call(calls::DestroyDescriptorSetLayout{layout});
}

void vkGetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                     VkDescriptorSetLayoutSupport* support) {
    std::uint64_t descriptor_count = 0;
    for (const VkDescriptorSetLayoutBinding& binding : to_span(info->pBindings, info->bindingCount))
        descriptor_count += binding.descriptorCount;
    support->supported = descriptor_count <= max_set_descriptor_count;
}

VkResult vkAllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* sets) {
    for (VkDescriptorSet& set : to_span(sets, info->descriptorSetCount)) assign_handle(&set);
    send_call(calls::AllocateDescriptorSets{info, sets});
    return VK_SUCCESS;
}

VkResult vkCreatePipelineLayout(VkDevice, const VkPipelineLayoutCreateInfo* info,
                                const VkAllocationCallbacks*, VkPipelineLayout* layout) {
    // At most one of the sets has push descriptors.
    PushLayout push_layout;
    for (VkDescriptorSetLayout set_layout : to_span(info->pSetLayouts, info->setLayoutCount))
        push_layout.merge(PushLayouts::get_instance().get_value(set_layout));
    const VkResult result = return_object(layout, new PipelineLayout{std::move(push_layout)});
    send_call(calls::CreatePipelineLayout{info, layout});
    return result;
}

void vkDestroyPipelineLayout(VkDevice, VkPipelineLayout layout, const VkAllocationCallbacks*) {
    send_call(calls::DestroyPipelineLayout{layout});
    delete_object<PipelineLayout>(layout);
}

VkResult vkCreateDescriptorUpdateTemplate(VkDevice, const VkDescriptorUpdateTemplateCreateInfo* info,
                                          const VkAllocationCallbacks*, VkDescriptorUpdateTemplate* handle) {
    const std::span entries = to_span(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
    return return_object(handle,
                         new UpdateTemplate{{entries.begin(), entries.end()}, info->pipelineBindPoint});
}

void vkDestroyDescriptorUpdateTemplate(VkDevice, VkDescriptorUpdateTemplate handle,
                                       const VkAllocationCallbacks*) {
    delete_object<UpdateTemplate>(handle);
}

void vkUpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                       VkDescriptorUpdateTemplate handle, const void* data) {
    const std::vector writes = expand_template(to_object<UpdateTemplate>(handle), set, data);
    vkUpdateDescriptorSets(device, static_cast<std::uint32_t>(writes.size()), writes.data(), 0, nullptr);
}

// The layout may be destroyed before the submission, so the simulator does not depend on it: each write
// has one descriptor, with its final binding, element and sampler.
void vkCmdPushDescriptorSetKHR(VkCommandBuffer command_buffer, VkPipelineBindPoint bind_point,
                               VkPipelineLayout layout, std::uint32_t set, std::uint32_t write_count,
                               const VkWriteDescriptorSet* sources) {
    const PushLayout& push_layout = to_object<PipelineLayout>(layout).push_layout;
    std::vector<VkWriteDescriptorSet> writes;
    std::deque<VkDescriptorImageInfo> images;
    for (const VkWriteDescriptorSet& source : to_span(sources, write_count)) {
        auto binding = push_layout.find(source.dstBinding);
        std::size_t element = source.dstArrayElement;
        for (std::uint32_t i = 0; i < source.descriptorCount; ++i, ++element) {
            for (; binding != push_layout.end() && element >= binding->second.size(); ++binding)
                element -= binding->second.size();
            if (binding == push_layout.end()) break;
            VkWriteDescriptorSet& write = writes.emplace_back(
                extract_write(source, i, binding->second[element], images.emplace_back()));
            write.dstBinding = binding->first;
            write.dstArrayElement = static_cast<std::uint32_t>(element);
        }
    }
    record_call(command_buffer,
                calls::CmdPushDescriptorSet{bind_point, layout, set,
                                            static_cast<std::uint32_t>(writes.size()), writes.data()});
}

void vkCmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer command_buffer, VkDescriptorUpdateTemplate handle,
                                           VkPipelineLayout layout, std::uint32_t set, const void* data) {
    const auto& update = to_object<UpdateTemplate>(handle);
    const std::vector writes = expand_template(update, VK_NULL_HANDLE, data);
    vkCmdPushDescriptorSetKHR(command_buffer, update.bind_point, layout, set,
                              static_cast<std::uint32_t>(writes.size()), writes.data());
}

}  // namespace trilife::vulkan

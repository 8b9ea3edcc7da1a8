#include "tb/trilife_replay/capture_player.h"

#include <bit>

#include "driver/core/validation.h"
#include "driver/vulkan/protocol/device_model.h"

namespace trilife {

using namespace vulkan;

namespace {

template <class Call>
const Call& to_call(const void* arguments) {
    return *static_cast<const Call*>(arguments);
}

template <class Map>
auto& get_object(Map& objects, typename Map::key_type handle) {
    const auto entry = objects.find(handle);
    require(entry != objects.end(), "handle {:#x} is unknown", std::bit_cast<std::uint64_t>(handle));
    return entry->second;
}

VkMemoryPropertyFlags get_memory_flags(MemoryType type) {
    constexpr VkMemoryPropertyFlags mapped =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    return (type == MemoryType::Device ? 0 : mapped) |
           (type == MemoryType::Host ? 0 : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

}  // namespace

CapturePlayer::CapturePlayer(const NativeDevice& device) : device_(device) {
    for (const NativeCall& call : get_native_calls()) calls_by_id_[call.id] = &call;
}

void CapturePlayer::play_call(const EncodedCall& call, const NativeTarget& target) {
    const auto entry = calls_by_id_.find(call.id);
    require(entry != calls_by_id_.end(), "call {:#x} is unknown", call.id);
    const NativeCall& native_call = *entry->second;
    require(std::string_view(native_call.name).starts_with("vkCmd") == (target.command_buffer != nullptr),
            "{} is misplaced", native_call.name);
    std::pmr::monotonic_buffer_resource arena;
    void* arguments = decode_arguments(call.arguments, *native_call.type, arena);
    if (!try_emulate_call(call.id, arguments) && native_call.invoke)
        forward_call(native_call, arguments, target);
}

bool CapturePlayer::try_emulate_call(std::uint32_t id, const void* arguments) {
    VkDevice device = device_.get_target().device;
    switch (id) {
        case calls::AllocateMemory::id: {
            const auto& call = to_call<calls::AllocateMemory>(arguments);
            memories_[*call.pMemory] = {*call.pAllocateInfo};
            return true;
        }
        case calls::FreeMemory::id:
            if (const auto node = memories_.extract(to_call<calls::FreeMemory>(arguments).memory))
                vkFreeMemory(device, node.mapped().allocation.memory, nullptr);
            return true;
        case calls::BindBufferMemory::id: {
            const auto& call = to_call<calls::BindBufferMemory>(arguments);
            check_result(vkBindBufferMemory(device, get_native_handle(call.buffer),
                                            get_allocation(call.memory).memory, call.memoryOffset),
                         call.call_name);
            return true;
        }
        case calls::CreateImage::id: create_image(to_call<calls::CreateImage>(arguments)); return true;
        case calls::DestroyImage::id:
            if (const auto node = images_.extract(to_call<calls::DestroyImage>(arguments).image))
                vkFreeMemory(device, node.mapped().memory, nullptr);
            return false;
        case calls::WriteMemory::id: write_memory(to_call<calls::WriteMemory>(arguments)); return true;
        case calls::SetCommandBufferContents::id:
            set_command_buffer(to_call<calls::SetCommandBufferContents>(arguments));
            return true;
        case calls::FreeCommandBuffer::id:
            if (const auto node =
                    command_buffers_.extract(to_call<calls::FreeCommandBuffer>(arguments).target))
                device_.free_commands(node.mapped());
            return true;
        case calls::QueueSubmit::id: submit_commands(to_call<calls::QueueSubmit>(arguments)); return true;
        case calls::PresentImage::id:
            presented_image_ = to_call<calls::PresentImage>(arguments).image;
            if (to_call<calls::PresentImage>(arguments).ends_frame) end_frame();
            return true;
        case calls::CreateGraphicsPipelines::id:
            for (const auto& call = to_call<calls::CreateGraphicsPipelines>(arguments);
                 const auto& info : to_span(call.pCreateInfos, call.createInfoCount))
                get_native_handle(info.layout);
            return false;
        case calls::CmdExecuteCommands::id: throw InputError("secondary command buffers are not supported");
        case calls::BindImageMemory::id:
        case calls::ResetFences::id:
        case calls::SignalSemaphore::id:
        case calls::WaitForFences::id:
        case calls::WaitSemaphores::id: return true;
        default: return false;
    }
}

void CapturePlayer::forward_call(const NativeCall& call, void* arguments, const NativeTarget& target) {
    std::vector<std::uint64_t*> created_handles;
    translate_handles(*call.type, arguments, created_handles);
    std::vector<std::uint64_t> captured_handles;
    captured_handles.reserve(created_handles.size());
    for (const std::uint64_t* handle : created_handles) captured_handles.push_back(*handle);
    check_result(call.invoke(device_.get_function(call.name), target, arguments), call.name);
    for (std::size_t i = 0; i < created_handles.size(); ++i)
        native_handles_[captured_handles[i]] = *created_handles[i];
}

void CapturePlayer::translate_handles(const Type& type, void* owner,
                                      std::vector<std::uint64_t*>& created_handles) const {
    for (const Field& field : type.fields) {
        std::uint8_t* elements = static_cast<std::uint8_t*>(owner) + field.offset;
        if (!field.array_size) elements = *reinterpret_cast<std::uint8_t**>(elements);
        if (!elements || field.kind == Field::Kind::String) continue;
        if (field.kind == Field::Kind::Chain) {
            translate_handles(*find_chained_type(reinterpret_cast<VkBaseInStructure*>(elements)->sType),
                              elements, created_handles);
            continue;
        }
        if (field.kind != Field::Kind::Struct && field.handle_use == Field::HandleUse::None) continue;
        const std::size_t count = field.array_size ? field.array_size : field.get_length(owner);
        for (std::size_t i = 0; i < count; ++i) {
            void* element = elements + i * field.element_bytes;
            auto* handle = static_cast<std::uint64_t*>(element);
            if (field.kind == Field::Kind::Struct) {
                translate_handles(*field.type, element, created_handles);
            } else if (field.handle_use == Field::HandleUse::Output) {
                created_handles.push_back(handle);
            } else {
                // A handle that Vulkan ignores, such as the sampler of a storage image, may have any value.
                const auto entry = native_handles_.find(*handle);
                *handle = entry == native_handles_.end() ? 0 : entry->second;
            }
        }
    }
}

template <class Handle>
Handle CapturePlayer::get_native_handle(Handle handle) const {
    return std::bit_cast<Handle>(get_object(native_handles_, std::bit_cast<std::uint64_t>(handle)));
}

const NativeDevice::Allocation& CapturePlayer::get_allocation(VkDeviceMemory memory) {
    auto& [info, allocation] = get_object(memories_, memory);
    if (!allocation.memory)
        allocation = device_.allocate_memory(info.allocationSize, ~0U,
                                             get_memory_flags(static_cast<MemoryType>(info.memoryTypeIndex)));
    return allocation;
}

void CapturePlayer::create_image(const calls::CreateImage& call) {
    VkDevice device = device_.get_target().device;
    VkImageCreateInfo info = *call.pCreateInfo;
    require(info.tiling == VK_IMAGE_TILING_OPTIMAL,
            "linear images are not supported, because their layout depends on the device");
    if (!(info.usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT))
        info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    VkImage image = VK_NULL_HANDLE;
    check_result(vkCreateImage(device, &info, nullptr, &image), call.call_name);
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(device, image, &requirements);
    VkDeviceMemory memory = device_
                                .allocate_memory(requirements.size, requirements.memoryTypeBits,
                                                 VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
                                .memory;
    check_result(vkBindImageMemory(device, image, memory, 0), "vkBindImageMemory");
    images_[*call.pImage] = {info.extent, memory};
    native_handles_[std::bit_cast<std::uint64_t>(*call.pImage)] = std::bit_cast<std::uint64_t>(image);
}

void CapturePlayer::write_memory(const calls::WriteMemory& call) {
    std::uint8_t* mapping = get_allocation(call.memory).mapping;
    const VkDeviceSize memory_bytes = get_object(memories_, call.memory).info.allocationSize;
    require(mapping && call.offset <= memory_bytes && call.size <= memory_bytes - call.offset,
            "a write of {} bytes at offset {} is outside host-visible memory", call.size, call.offset);
    std::ranges::copy(to_span(call.data, call.size), mapping + call.offset);
}

void CapturePlayer::set_command_buffer(const calls::SetCommandBufferContents& call) {
    VkCommandBuffer& commands = command_buffers_[call.target];
    device_.free_commands(commands);
    commands = device_.record_commands([&](VkCommandBuffer recording) {
        NativeTarget target = device_.get_target();
        target.command_buffer = recording;
        Bytes stream = to_span(call.calls, call.size);
        while (const std::optional recorded_call = take_call(stream)) play_call(*recorded_call, target);
    });
}

void CapturePlayer::submit_commands(const calls::QueueSubmit& call) {
    for (const VkSubmitInfo& info : to_span(call.pSubmits, call.submitCount)) {
        std::vector<VkCommandBuffer> buffers;
        for (VkCommandBuffer handle : to_span(info.pCommandBuffers, info.commandBufferCount))
            buffers.push_back(get_object(command_buffers_, handle));
        if (buffers.empty()) continue;
        current_frame_.nanoseconds += device_.execute_commands(buffers);
        ++current_frame_.submission_count;
    }
}

CapturePlayer::PresentedImage CapturePlayer::read_presented_image() const {
    const VkExtent3D extent = get_object(images_, presented_image_).extent;
    return {extent, device_.read_presented_image(get_native_handle(presented_image_), extent)};
}

}  // namespace trilife

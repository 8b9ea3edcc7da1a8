#include "tb/trilife_replay/native_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/errors.h"

namespace trilife {
namespace {

// The blocker's buffer is small, so that it evicts little from the GPU's caches.
constexpr VkDeviceSize blocker_bytes = 4096;
constexpr int blocker_fill_count = 200;

void record_full_barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                         1, &barrier, 0, nullptr, 0, nullptr);
}

VkPhysicalDevice find_physical_device() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    // The layout of a presented image belongs to VK_KHR_swapchain, which depends on this extension.
    const char* const extension = VK_KHR_SURFACE_EXTENSION_NAME;
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &extension};
    VkInstance instance = VK_NULL_HANDLE;
    check_result(vkCreateInstance(&info, nullptr, &instance), "vkCreateInstance");
    VkPhysicalDevice device = VK_NULL_HANDLE;
    std::uint32_t count = 1;
    check_result(vkEnumeratePhysicalDevices(instance, &count, &device), "vkEnumeratePhysicalDevices");
    if (count == 0) throw SimulationError("the host has no Vulkan device");
    return device;
}

std::vector<const char*> list_shared_extensions(VkPhysicalDevice device) {
    std::uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> supported(count);
    vkEnumerateDeviceExtensionProperties(device, nullptr, &count, supported.data());
    std::vector<const char*> names;
    for (const char* name : vulkan::get_device_extension_names())
        for (const VkExtensionProperties& extension : supported)
            if (std::strcmp(extension.extensionName, name) == 0) names.push_back(name);
    return names;
}

}  // namespace

void check_result(VkResult result, const char* call_name) {
    if (result < 0)
        throw SimulationError(fmt::format("{} failed with VkResult {}", call_name, static_cast<int>(result)));
}

NativeDevice::NativeDevice() {
    VkPhysicalDevice physical_device = find_physical_device();
    vkGetPhysicalDeviceProperties(physical_device, &properties_);
    vkGetPhysicalDeviceMemoryProperties(physical_device, &memory_properties_);
    create_device(physical_device);

    const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    check_result(vkCreateCommandPool(target_.device, &pool_info, nullptr, &command_pool_),
                 "vkCreateCommandPool");
    const VkQueryPoolCreateInfo query_info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = 2};
    check_result(vkCreateQueryPool(target_.device, &query_info, nullptr, &timestamps_), "vkCreateQueryPool");

    VkBuffer blocker = create_buffer(blocker_bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).first;
    prologue_ = record_commands([&](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, timestamps_, 0, 2);
        for (int i = 0; i < blocker_fill_count; ++i) {
            vkCmdFillBuffer(commands, blocker, 0, blocker_bytes, i);
            record_full_barrier(commands);
        }
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, 0);
    });
    epilogue_ = record_commands([&](VkCommandBuffer commands) {
        record_full_barrier(commands);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, 1);
    });
}

void NativeDevice::create_device(VkPhysicalDevice physical_device) {
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    std::pmr::monotonic_buffer_resource arena;
    VkPhysicalDeviceRobustness2FeaturesEXT* robustness = nullptr;
    for (const vulkan::Type& type : vulkan::get_feature_types()) {
        void* storage = std::memset(arena.allocate(type.bytes), 0, type.bytes);
        *static_cast<VkBaseOutStructure*>(storage) = {type.structure_type,
                                                      static_cast<VkBaseOutStructure*>(features.pNext)};
        features.pNext = storage;
        if (type.structure_type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT)
            robustness = static_cast<VkPhysicalDeviceRobustness2FeaturesEXT*>(storage);
    }
    vkGetPhysicalDeviceFeatures2(physical_device, &features);
    features.features.robustBufferAccess = VK_FALSE;
    if (robustness) robustness->robustBufferAccess2 = robustness->robustImageAccess2 = VK_FALSE;

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue_info{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const std::vector extensions = list_shared_extensions(physical_device);
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue_info,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    check_result(vkCreateDevice(physical_device, &info, nullptr, &target_.device), "vkCreateDevice");
    vkGetDeviceQueue(target_.device, 0, 0, &target_.queue);
}

PFN_vkVoidFunction NativeDevice::get_function(const char* name) const {
    const PFN_vkVoidFunction function = vkGetDeviceProcAddr(target_.device, name);
    if (!function) throw InputError(fmt::format("{} does not implement {}", get_name(), name));
    return function;
}

NativeDevice::Allocation NativeDevice::allocate_memory(VkDeviceSize bytes, std::uint32_t type_mask,
                                                       VkMemoryPropertyFlags flags) const {
    // Vulkan orders the memory types so that the first match has the fewest other properties.
    VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = bytes};
    while (!(type_mask >> info.memoryTypeIndex & 1) ||
           (memory_properties_.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        if (++info.memoryTypeIndex == memory_properties_.memoryTypeCount)
            throw InputError(fmt::format("{} has no memory type with the flags {:#x}", get_name(), flags));
    Allocation allocation;
    check_result(vkAllocateMemory(target_.device, &info, nullptr, &allocation.memory), "vkAllocateMemory");
    if (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
        void* mapping = nullptr;
        check_result(vkMapMemory(target_.device, allocation.memory, 0, bytes, 0, &mapping), "vkMapMemory");
        // A capture omits the zeros that a program writes to new memory.
        allocation.mapping = static_cast<std::uint8_t*>(std::memset(mapping, 0, bytes));
    }
    return allocation;
}

std::pair<VkBuffer, NativeDevice::Allocation> NativeDevice::create_buffer(VkDeviceSize bytes,
                                                                          VkMemoryPropertyFlags flags) const {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = bytes,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer = VK_NULL_HANDLE;
    check_result(vkCreateBuffer(target_.device, &info, nullptr, &buffer), "vkCreateBuffer");
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(target_.device, buffer, &requirements);
    const Allocation allocation = allocate_memory(requirements.size, requirements.memoryTypeBits, flags);
    check_result(vkBindBufferMemory(target_.device, buffer, allocation.memory, 0), "vkBindBufferMemory");
    return {buffer, allocation};
}

VkCommandBuffer NativeDevice::record_commands(const std::function<void(VkCommandBuffer)>& record) const {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = command_pool_,
                                           .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check_result(vkAllocateCommandBuffers(target_.device, &info, &commands), "vkAllocateCommandBuffers");
    const VkCommandBufferBeginInfo begin_info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check_result(vkBeginCommandBuffer(commands, &begin_info), "vkBeginCommandBuffer");
    record(commands);
    check_result(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    return commands;
}

void NativeDevice::free_commands(VkCommandBuffer commands) const {
    vkFreeCommandBuffers(target_.device, command_pool_, 1, &commands);
}

double NativeDevice::execute_commands(std::span<const VkCommandBuffer> command_buffers) const {
    std::vector all_buffers{prologue_};
    all_buffers.insert(all_buffers.end(), command_buffers.begin(), command_buffers.end());
    all_buffers.push_back(epilogue_);
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = static_cast<std::uint32_t>(all_buffers.size()),
                            .pCommandBuffers = all_buffers.data()};
    check_result(vkQueueSubmit(target_.queue, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
    check_result(vkQueueWaitIdle(target_.queue), "vkQueueWaitIdle");
    std::array<std::uint64_t, 2> ticks{};
    check_result(vkGetQueryPoolResults(target_.device, timestamps_, 0, 2, sizeof ticks, ticks.data(),
                                       sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                 "vkGetQueryPoolResults");
    return static_cast<double>(ticks[1] - ticks[0]) * properties_.limits.timestampPeriod;
}

std::vector<std::uint8_t> NativeDevice::read_presented_image(VkImage image, VkExtent3D extent) const {
    const VkDeviceSize bytes = VkDeviceSize{4} * extent.width * extent.height;
    const auto staging =
        create_buffer(bytes, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VkCommandBuffer copy = record_commands([&](VkCommandBuffer commands) {
        const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
                                           .oldLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                           .newLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                           .image = image,
                                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                             0, nullptr, 0, nullptr, 1, &barrier);
        const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                       .imageExtent = extent};
        vkCmdCopyImageToBuffer(commands, image, barrier.newLayout, staging.first, 1, &region);
    });
    execute_commands({&copy, 1});
    return {staging.second.mapping, staging.second.mapping + bytes};
}

}  // namespace trilife

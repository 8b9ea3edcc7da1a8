#pragma once

#include <functional>
#include <string>
#include <vector>

#include "driver/vulkan/protocol/native_calls.h"

namespace trilife {

/// Throws SimulationError, which names `call_name`, if `result` is an error.
void check_result(VkResult result, const char* call_name);

/// The first Vulkan device of the host, with every feature that it shares with trilife's driver, except
/// robust accesses. It executes one submission at a time. Its objects last until the process ends.
class NativeDevice {
public:
    struct Allocation {
        VkDeviceMemory memory = VK_NULL_HANDLE;
        std::uint8_t* mapping = nullptr;  ///< Null unless the memory is host-visible.
    };

    NativeDevice();

    std::string get_name() const { return properties_.deviceName; }
    const vulkan::NativeTarget& get_target() const { return target_; }
    /// Throws InputError if the device does not have the entry point.
    PFN_vkVoidFunction get_function(const char* name) const;

    Allocation allocate_memory(VkDeviceSize bytes, std::uint32_t type_mask,
                               VkMemoryPropertyFlags flags) const;

    VkCommandBuffer record_commands(const std::function<void(VkCommandBuffer)>& record) const;
    void free_commands(VkCommandBuffer commands) const;

    /// Executes `command_buffers` and waits for them. Returns their GPU time in nanoseconds. They are queued
    /// behind other work, which raises the GPU's clocks and hides the host's latency.
    double execute_commands(std::span<const VkCommandBuffer> command_buffers) const;

    /// Returns the texels of a presented image with four bytes per texel.
    std::vector<std::uint8_t> read_presented_image(VkImage image, VkExtent3D extent) const;

private:
    void create_device(VkPhysicalDevice physical_device);
    std::pair<VkBuffer, Allocation> create_buffer(VkDeviceSize bytes, VkMemoryPropertyFlags flags) const;

    vulkan::NativeTarget target_;
    VkPhysicalDeviceProperties properties_{};
    VkPhysicalDeviceMemoryProperties memory_properties_{};
    VkCommandPool command_pool_ = VK_NULL_HANDLE;
    VkQueryPool timestamps_ = VK_NULL_HANDLE;
    VkCommandBuffer prologue_ = VK_NULL_HANDLE, epilogue_ = VK_NULL_HANDLE;
};

}  // namespace trilife

#pragma once

#include "driver/vulkan/protocol/codec.h"

// These tables pass decoded calls to another Vulkan driver. They are generated from vk.xml.
namespace trilife::vulkan {

/// The arguments that the encoding omits.
struct NativeTarget {
    VkDevice device = VK_NULL_HANDLE;
    VkQueue queue = VK_NULL_HANDLE;
    VkCommandBuffer command_buffer = VK_NULL_HANDLE;
};

struct NativeCall {
    std::uint32_t id;
    const char* name;
    const Type* type;
    /// Calls `function`, the driver's entry point for `name`. It is null for a call that Vulkan does not
    /// have.
    VkResult (*invoke)(PFN_vkVoidFunction function, const NativeTarget& target, const void* arguments);
};

std::span<const NativeCall> get_native_calls();

/// Returns the names of the device extensions that a capture may use.
std::span<const char* const> get_device_extension_names();

/// Returns the feature structs of those extensions, without their fields.
std::span<const Type> get_feature_types();

}  // namespace trilife::vulkan

#pragma once

#include <unordered_map>
#include <utility>

#include "driver/vulkan/generated/calls.h"
#include "tb/trilife_replay/native_device.h"

namespace trilife {

/// Passes a capture's calls to a NativeDevice. Each submission completes before the next call, so semaphores
/// and fences are dropped. Buffers keep their memory layout, and each image has an allocation of its own.
class CapturePlayer {
public:
    struct Frame {
        int submission_count = 0;
        double nanoseconds = 0;  ///< The GPU time, summed over the submissions.
    };
    struct PresentedImage {
        VkExtent3D extent{};
        std::vector<std::uint8_t> bgra;
    };

    explicit CapturePlayer(const NativeDevice& device);

    /// Throws InputError for a call that is malformed or cannot be replayed.
    void play_call(const vulkan::EncodedCall& call) { play_call(call, device_.get_target()); }

    /// Returns the frames that have ended. A capture without a present has one frame, when it ends.
    const std::vector<Frame>& get_frames() const { return frames_; }
    void end_frame() { frames_.push_back(std::exchange(current_frame_, {})); }

    /// Returns the image that the last call presented.
    PresentedImage read_presented_image() const;

private:
    struct Memory {
        VkMemoryAllocateInfo info{};
        NativeDevice::Allocation allocation;  ///< It is allocated when a buffer or the host first uses it.
    };
    struct Image {
        VkExtent3D extent{};
        VkDeviceMemory memory = VK_NULL_HANDLE;
    };

    void play_call(const vulkan::EncodedCall& call, const vulkan::NativeTarget& target);
    /// Returns false if `arguments` should be passed to the device.
    bool try_emulate_call(std::uint32_t id, const void* arguments);
    void forward_call(const vulkan::NativeCall& call, void* arguments, const vulkan::NativeTarget& target);
    /// Replaces the capture's handles with the device's, and lists those that the call creates.
    void translate_handles(const vulkan::Type& type, void* owner,
                           std::vector<std::uint64_t*>& created_handles) const;
    template <class Handle>
    Handle get_native_handle(Handle handle) const;

    const NativeDevice::Allocation& get_allocation(VkDeviceMemory memory);
    void create_image(const vulkan::calls::CreateImage& call);
    void write_memory(const vulkan::calls::WriteMemory& call);
    void set_command_buffer(const vulkan::calls::SetCommandBufferContents& call);
    void submit_commands(const vulkan::calls::QueueSubmit& call);

    const NativeDevice& device_;
    std::unordered_map<std::uint32_t, const vulkan::NativeCall*> calls_by_id_;
    std::unordered_map<std::uint64_t, std::uint64_t> native_handles_;
    std::unordered_map<VkDeviceMemory, Memory> memories_;
    std::unordered_map<VkImage, Image> images_;
    std::unordered_map<VkCommandBuffer, VkCommandBuffer> command_buffers_;
    VkImage presented_image_ = VK_NULL_HANDLE;
    std::vector<Frame> frames_;
    Frame current_frame_;
};

}  // namespace trilife

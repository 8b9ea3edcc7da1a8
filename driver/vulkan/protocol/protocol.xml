<?xml version="1.0" encoding="UTF-8"?>
<!-- The input of scripts/generate_vulkan.py, besides vk.xml. -->
<protocol>
  <!-- The driver implements these versions and extensions, and advertises nothing else. -->
  <versions>VK_VERSION_1_0 VK_VERSION_1_1</versions>
  <extensions>
    VK_KHR_surface VK_KHR_xcb_surface VK_KHR_xlib_surface VK_EXT_headless_surface VK_KHR_get_surface_capabilities2
    VK_KHR_get_physical_device_properties2 VK_KHR_device_group_creation VK_KHR_external_fence_capabilities
    VK_KHR_external_memory_capabilities VK_KHR_external_semaphore_capabilities VK_EXT_debug_utils

    VK_KHR_16bit_storage VK_KHR_bind_memory2 VK_KHR_create_renderpass2 VK_KHR_dedicated_allocation
    VK_KHR_depth_stencil_resolve VK_KHR_descriptor_update_template VK_KHR_draw_indirect_count VK_KHR_driver_properties
    VK_KHR_dynamic_rendering VK_KHR_push_descriptor VK_KHR_synchronization2
    VK_KHR_get_memory_requirements2 VK_KHR_image_format_list VK_KHR_imageless_framebuffer VK_KHR_maintenance1
    VK_KHR_maintenance2 VK_KHR_maintenance3 VK_KHR_multiview VK_KHR_relaxed_block_layout
    VK_KHR_sampler_mirror_clamp_to_edge VK_KHR_shader_draw_parameters VK_KHR_storage_buffer_storage_class
    VK_KHR_swapchain VK_KHR_swapchain_mutable_format VK_KHR_timeline_semaphore VK_KHR_uniform_buffer_standard_layout
    VK_EXT_attachment_feedback_loop_layout
    VK_EXT_4444_formats VK_EXT_border_color_swizzle VK_EXT_conditional_rendering VK_EXT_custom_border_color
    VK_EXT_depth_clip_control VK_EXT_depth_clip_enable VK_EXT_extended_dynamic_state VK_EXT_host_query_reset
    VK_EXT_index_type_uint8 VK_EXT_line_rasterization VK_EXT_non_seamless_cube_map
    VK_EXT_primitive_topology_list_restart VK_EXT_primitives_generated_query VK_EXT_provoking_vertex VK_EXT_robustness2
    VK_EXT_scalar_block_layout VK_EXT_shader_demote_to_helper_invocation VK_EXT_shader_subgroup_ballot
    VK_EXT_shader_subgroup_vote VK_EXT_shader_viewport_index_layer VK_EXT_transform_feedback
    VK_EXT_vertex_attribute_divisor
  </extensions>

  <!-- The generated entry points of these calls, and of every vkCmd call that no other list names, only send the
       arguments. A call that creates objects assigns their handles first. -->
  <forwarded>
    vkCreateBufferView vkDestroyBufferView vkCreateImageView vkDestroyImageView vkCreateSampler vkDestroySampler
    vkCreateShaderModule vkDestroyShaderModule vkDestroyPipeline
    vkCreateDescriptorPool vkDestroyDescriptorPool vkResetDescriptorPool
    vkFreeDescriptorSets vkUpdateDescriptorSets vkCreateFramebuffer vkDestroyFramebuffer vkCreateFence vkDestroyFence
    vkResetFences vkCreateSemaphore vkDestroySemaphore vkCreateEvent vkDestroyEvent vkSetEvent vkResetEvent
    vkCreateQueryPool vkDestroyQueryPool vkResetQueryPool vkBindBufferMemory vkBindImageMemory
  </forwarded>
  <!-- The entry points of these calls are written by hand, and send the arguments too. -->
  <sent>
    vkAllocateMemory vkFreeMemory vkCreateBuffer vkDestroyBuffer vkCreateImage vkDestroyImage vkCreateGraphicsPipelines
    vkCreateComputePipelines vkAllocateDescriptorSets vkCreateRenderPass vkCreateRenderPass2 vkDestroyRenderPass
    vkQueueSubmit vkQueueWaitIdle vkWaitForFences vkWaitSemaphores vkSignalSemaphore vkCreateDescriptorSetLayout
    vkDestroyDescriptorSetLayout vkCreatePipelineLayout vkDestroyPipelineLayout vkCmdPushDescriptorSetKHR
  </sent>
  <!-- The entry points of these vkCmd calls are written by hand, and record other calls. -->
  <expanded>vkCmdPushDescriptorSetWithTemplateKHR</expanded>
  <!-- The loader implements these calls. -->
  <omitted>
    vkCreateXcbSurfaceKHR vkCreateXlibSurfaceKHR vkCreateHeadlessSurfaceEXT vkDestroySurfaceKHR
    vkCreateDebugUtilsMessengerEXT vkDestroyDebugUtilsMessengerEXT vkSubmitDebugUtilsMessageEXT
    vkEnumerateInstanceLayerProperties vkEnumerateDeviceLayerProperties
  </omitted>

  <!-- Vulkan lets these pointers dangle unless the condition on their struct `s` holds. -->
  <condition member="VkBufferCreateInfo.pQueueFamilyIndices">false</condition>
  <condition member="VkImageCreateInfo.pQueueFamilyIndices">false</condition>
  <condition member="VkFramebufferCreateInfo.pAttachments">!(s.flags &amp; VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)</condition>
  <condition member="VkDescriptorSetLayoutBinding.pImmutableSamplers">has_sampler(s.descriptorType)</condition>
  <condition member="VkWriteDescriptorSet.pImageInfo">has_image_info(s.descriptorType)</condition>
  <condition member="VkWriteDescriptorSet.pBufferInfo">has_buffer_info(s.descriptorType)</condition>
  <condition member="VkWriteDescriptorSet.pTexelBufferView">has_buffer_view(s.descriptorType)</condition>

  <!-- The calls that Vulkan does not have, in the schema of vk.xml. -->
  <command>
    <proto><name>SetCommandBufferContents</name></proto>
    <param><type>VkCommandBuffer</type> <name>target</name></param>
    <param><type>uint64_t</type> <name>size</name></param>
    <param len="size">const <type>uint8_t</type>* <name>calls</name></param>
  </command>
  <command>
    <proto><name>FreeCommandBuffer</name></proto>
    <param><type>VkCommandBuffer</type> <name>target</name></param>
  </command>
  <command>
    <proto><name>WriteMemory</name></proto>
    <param><type>VkDeviceMemory</type> <name>memory</name></param>
    <param><type>uint64_t</type> <name>offset</name></param>
    <param><type>uint64_t</type> <name>size</name></param>
    <param len="size">const <type>uint8_t</type>* <name>data</name></param>
  </command>
  <command>
    <proto><name>PresentImage</name></proto>
    <param><type>VkImage</type> <name>image</name></param>
    <param><type>VkBool32</type> <name>ends_frame</name></param>
    <param><type>VkBool32</type> <name>returns_pixels</name></param>
  </command>
  <command>
    <proto><name>GetSemaphoreValue</name></proto>
    <param><type>VkSemaphore</type> <name>semaphore</name></param>
  </command>
  <command>
    <proto><name>GetEventStatus</name></proto>
    <param><type>VkEvent</type> <name>event</name></param>
  </command>
  <command>
    <proto><name>GetQueryResults</name></proto>
    <param><type>VkQueryPool</type> <name>pool</name></param>
    <param><type>uint32_t</type> <name>first_query</name></param>
    <param><type>uint32_t</type> <name>query_count</name></param>
    <param><type>VkBool32</type> <name>waits</name></param>
  </command>
  <command>
    <proto><name>SetObjectName</name></proto>
    <param><type>uint64_t</type> <name>handle</name></param>
    <param len="null-terminated">const <type>char</type>* <name>name</name></param>
  </command>
  <command>
    <proto><name>EndProcess</name></proto>
    <param><type>uint64_t</type> <name>first_handle</name></param>
  </command>
</protocol>

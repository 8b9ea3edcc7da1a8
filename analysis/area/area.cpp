#include "analysis/area/area.h"

#include <algorithm>

#include "analysis/config/system_config.h"

namespace trilife {
namespace {

// The estimated sizes of queue entries in bytes. An entry that refers to data elsewhere is a descriptor.
constexpr double descriptor_bytes = 16, request_bytes = 48, batch_bytes = 512, tile_bytes = 48,
                 warp_payload_bytes = 256;
// The plane storage of an SM whose config sets no limit.
constexpr int unlimited_plane_bytes = 16 << 10;

/// Adds structures to one instance of a block. `count` is the number of copies of a structure per instance.
class BlockBuilder {
public:
    BlockBuilder(BlockArea& block, const AreaConfig& costs) : block_(block), costs_(costs) {}

    void add_logic(double mm2) { block_.logic_mm2 += mm2; }
    void add_analog(double mm2) { block_.analog_mm2 += mm2; }
    void add_port(double width_bytes) { add_logic(width_bytes * costs_.port_byte); }
    void add_memory(double bytes, double mm2_per_kib) { block_.memory_mm2 += bytes / 1024 * mm2_per_kib; }
    void add_sram(double bytes) { add_memory(bytes, costs_.sram); }
    void add_buffer(double entry_count, double entry_bytes) {
        add_memory(entry_count * entry_bytes, costs_.buffer);
    }

    /// Adds the queue of every link that `group` declares, with entries of descriptor size.
    void add_links(const ConfigGroup& group, double count = 1) {
        for (const ParameterBase* parameter : group.get_parameters())
            if (const auto* depth = dynamic_cast<const Parameter<int>*>(parameter);
                depth && depth->get_key().ends_with(".depth"))
                add_buffer(count * *depth, descriptor_bytes);
    }

    /// Adds the data array, the tags, a comparator per way and the MSHRs. A disabled cache has only MSHRs.
    void add_cache(const CacheConfig& cache, double count = 1) {
        add_buffer(count * cache.miss_registers, descriptor_bytes);
        if (!cache.enabled) return;
        const double tag_bytes = 4 + 0.25 * cache.line_bytes / cache.sector_bytes;
        add_sram(count * cache.size * (1 + tag_bytes / cache.line_bytes));
        add_buffer(count * cache.ways, descriptor_bytes);
    }

    /// Adds the pipelines that look up `rate` tags per cycle.
    void add_tag_pipelines(double rate) { add_port(8 * rate); }

private:
    BlockArea& block_;
    const AreaConfig& costs_;
};

/// The numeric factors are estimates of a structure's size, relative to the `area` parameter beside them.
/// A rate whose default is no limit is priced only up to the rate of the stage that feeds it.
class AreaEstimator {
public:
    AreaEstimator(const GpuConfig& gpu, const AreaConfig& costs)
        : gpu_(gpu),
          costs_(costs),
          sm_count_(gpu.get_sm_count()),
          graphics_gpc_count_(gpu.get_graphics_gpc_count()) {}

    DieArea estimate() {
        add_host_link();
        add_front_end();
        add_polymorph();
        add_binner();
        add_raster();
        add_issue();
        add_execution_units();
        add_sm_memories();
        add_texture();
        add_rop();
        add_copy_engine();
        add_crossbars();
        add_mmu();
        add_l2();
        add_dram_interface();
        add_other();
        return die_;
    }

private:
    BlockBuilder begin_block(DieBlock block, int instance_count, double clock_ratio = 1) {
        die_[block] = {.instance_count = instance_count, .clock_ratio = clock_ratio};
        return {die_[block], costs_};
    }

    void add_host_link() {
        const HostConfig& host = gpu_.host;
        BlockBuilder block = begin_block(DieBlock::HostLink, 1, gpu_.graphics_clock_ratio);
        // A GPU that shares its host's DRAM is on the host's die, and needs no pads.
        if (!gpu_.memory.shared_with_host) block.add_analog(costs_.host_pads);
        block.add_port(16 * host.rate);
        block.add_sram(host.fetch_bytes + host.copy_bytes);
        block.add_buffer(host.l2_reads, descriptor_bytes);
        block.add_links(host);
    }

    void add_front_end() {
        const FrontEndConfig& front_end = gpu_.front_end;
        const DistributorConfig& distributor = gpu_.distributor;
        BlockBuilder block = begin_block(DieBlock::FrontEnd, 1, gpu_.graphics_clock_ratio);
        block.add_logic(costs_.scheduler * (2 + front_end.decode_rate / 4 + gpu_.workgroup_distributor.rate));
        block.add_sram(front_end.contexts * 1024.0);
        block.add_buffer(front_end.constant_writes + front_end.argument_reads + gpu_.stream_output.writes,
                         request_bytes);
        block.add_logic(costs_.geometry * (0.1 * distributor.rate + 0.02 * distributor.vertex_rate +
                                           0.1 * distributor.task_rate));
        block.add_buffer(distributor.prefetch,
                         4.0 * distributor.batch_indices + 4.0 * distributor.batch_vertices);
        block.add_logic(costs_.geometry * 0.01 * std::min<double>(distributor.patch_rate, distributor.rate));
        block.add_cache(distributor.cache);
        block.add_buffer(gpu_.workgroup_distributor.concurrent_dispatches, request_bytes);
        block.add_port(gpu_.stream_output.rate);
        block.add_links(front_end);
        block.add_links(distributor);
        block.add_links(gpu_.workgroup_distributor);
        block.add_links(gpu_.stream_output);
    }

    void add_polymorph() {
        const PolymorphConfig& polymorph = gpu_.polymorph;
        BlockBuilder block = begin_block(DieBlock::Polymorph, gpu_.get_graphics_sm_count());
        block.add_logic(costs_.geometry * (0.4 * polymorph.viewport_rate + 0.2 * polymorph.tessellation_rate +
                                           0.02 * polymorph.geometry_rate + 0.03 * polymorph.fetch_rate +
                                           0.015 * polymorph.setup_rate + 0.002 * polymorph.gather_rate));
        block.add_port(std::min(polymorph.domain_point_rate(), 6 * polymorph.tessellation_rate) +
                       std::min(polymorph.geometry_width(), 16 * polymorph.geometry_rate) +
                       std::min(polymorph.varying_write_rate(), 32 * polymorph.viewport_rate));
        block.add_sram(polymorph.plane_bytes > 0 ? polymorph.plane_bytes : unlimited_plane_bytes);
        block.add_cache(polymorph.vertex_cache);
        block.add_sram(polymorph.geometry_output_bytes);
        block.add_sram(batch_bytes *
                       (polymorph.prefetch + polymorph.vertex_outputs.depth + polymorph.ring_batches +
                        polymorph.control_warps + polymorph.patch_prefetch + polymorph.evaluation_warps));
        // Otherwise the attribute ring is in memory.
        if (polymorph.varyings_on_chip) block.add_sram(polymorph.ring_bytes);
        block.add_buffer(polymorph.setup_warps, tile_bytes);
        block.add_links(polymorph);
    }

    void add_binner() {
        const BinnerConfig& binner = gpu_.binner;
        BlockBuilder block = begin_block(DieBlock::Binner, binner.enabled ? graphics_gpc_count_ : 0,
                                         gpu_.graphics_clock_ratio);
        block.add_logic(costs_.raster * (0.04 + 0.01 * binner.rate));
        // A bin holds a bounding box and a reference to the attribute ring for each triangle.
        block.add_sram(2 * (binner.triangles * descriptor_bytes + binner.draws * 1024.0));
        block.add_sram(binner.batches.depth * batch_bytes);
    }

    void add_raster() {
        const RasterConfig& raster = gpu_.raster;
        const PreRopConfig& pre_rop = gpu_.pre_rop;
        const double sms_per_gpc = static_cast<double>(gpu_.get_graphics_sm_count()) / graphics_gpc_count_;
        BlockBuilder block = begin_block(DieBlock::Raster, graphics_gpc_count_, gpu_.graphics_clock_ratio);
        block.add_logic(costs_.raster * (0.3 * raster.setup_rate + 0.03 * raster.cull_rate +
                                         0.03 * raster.coarse_rate + 0.3 * raster.pixel_rate / 16 +
                                         0.1 * raster.depth_only_rate / 64 + 0.12 * pre_rop.rate / 16));
        block.add_logic(costs_.raster * 0.001 * raster.block_rate);
        // Z-cull stores a bound per 8x8 tile, and each GPC stores its own tiles.
        if (raster.z_cull)
            block.add_sram(raster.z_cull_pixels / 64.0 * raster.z_cull_bits / 8 / graphics_gpc_count_);
        block.add_buffer(pre_rop.early_z_tiles, tile_bytes);
        block.add_sram(pre_rop.tile_bins * pre_rop.bin_warps * tile_bytes);
        block.add_port(std::min<double>(pre_rop.export_width, sms_per_gpc * pre_rop.sm_width) / 2);
        block.add_buffer(raster.z_cull_update_queue, 8);
        block.add_sram(sms_per_gpc * pre_rop.warps * warp_payload_bytes);
        block.add_port(sms_per_gpc * pre_rop.sm_width);
        block.add_sram(raster.batches.depth * batch_bytes);
        block.add_links(raster);
        block.add_links(pre_rop);
    }

    void add_issue() {
        const SmConfig& sm = gpu_.sm;
        BlockBuilder block = begin_block(DieBlock::Issue, sm_count_);
        block.add_logic(costs_.scheduler * sm.schedulers * (0.7 + 0.3 * sm.dispatch_units));
        // A warp slot has a scoreboard, a reconvergence stack and decoded instructions.
        block.add_buffer(sm.warps, 512);
        block.add_buffer(sm.workgroups, 64);
        block.add_buffer(
            sm.schedulers * (sm.textures_in_flight + std::min<int>(sm.texture_queue, sm.textures_in_flight) +
                             sm.loads_in_flight + sm.shared_memory.in_flight),
            descriptor_bytes);
        // The model's instructions are four times the size of the hardware's, and so are its caches.
        block.add_sram(sm.schedulers * (sm.instruction_buffer / 4.0 + sm.constant_buffer));
        block.add_cache(sm.instruction_cache, 0.25);
        block.add_cache(sm.constant_cache);
        for (const LinkConfig* link : {&sm.tasks, &sm.workgroup_queue, &sm.replies}) block.add_links(*link);
    }

    void add_execution_units() {
        const SmConfig& sm = gpu_.sm;
        // A pipe that runs on the fp32 lanes shares their operand buses and multipliers.
        const double equivalent_lane_count =
            sm.fp32.lanes + 0.15 * sm.multiply.lanes + 0.01 * sm.uniform.lanes +
            (sm.integer_on_cores ? 0.2 : 0.5) * sm.integer.lanes +
            (sm.fp16_on_cores ? 0.1 : 0.6) * sm.fp16.lanes + 3.0 * sm.fp64.lanes + 0.3 * sm.conversion.lanes +
            1.0 * sm.sfu.lanes + 0.3 * sm.load_store.lanes + 0.1 * sm.texture.lanes + 0.02 * sm.control.lanes;
        begin_block(DieBlock::Arithmetic, sm_count_).add_logic(costs_.fp32_lane * equivalent_lane_count);
        begin_block(DieBlock::Interpolation, sm_count_)
            .add_logic(costs_.fp32_lane * 0.3 * sm.attribute.lanes);
    }

    void add_sm_memories() {
        const SmConfig& sm = gpu_.sm;
        BlockBuilder registers = begin_block(DieBlock::Registers, sm_count_);
        // Each additional read port adds word lines and bit lines to every cell.
        registers.add_memory(4.0 * sm.registers * (0.7 + 0.3 * sm.bank_ports), costs_.register_file);
        registers.add_port(8.0 * sm.schedulers * sm.register_banks * sm.bank_ports);
        if (sm.operand_reuse) registers.add_buffer(3.0 * sm.schedulers, warp_payload_bytes);

        BlockBuilder shared_memory = begin_block(DieBlock::SharedMemory, sm_count_);
        // A unified SRAM has a fixed size, of which the L1 gets what the shared memory leaves.
        const bool is_unified = sm.l1.unified_size > 0;
        const int shared_bytes =
            is_unified ? std::min<int>(sm.shared_memory.size, sm.l1.unified_size) : sm.shared_memory.size;
        shared_memory.add_sram(shared_bytes);
        shared_memory.add_port(1.0 * sm.shared_memory.banks * sm.shared_memory.bank_bytes /
                               sm.shared_memory.pass_cycles);

        BlockBuilder l1 = begin_block(DieBlock::L1, sm_count_);
        l1.add_cache(sm.l1.cache);
        if (is_unified)
            l1.add_sram(sm.l1.unified_size - shared_bytes - (sm.l1.cache.enabled ? sm.l1.cache.size : 0));
        l1.add_port(sm.l1.bandwidth);
        l1.add_tag_pipelines(sm.l1.tag_rate + 0.25 * sm.l1.tag_banks);
        l1.add_buffer(sm.l1.global_requests + sm.l1.attribute_requests, descriptor_bytes);
        l1.add_links(sm.l1);
    }

    void add_texture() {
        const TextureConfig& texture = gpu_.texture;
        BlockBuilder block = begin_block(DieBlock::Texture, sm_count_);
        block.add_logic(costs_.texture_unit *
                        (0.4 * texture.address_rate + 0.6 * texture.filter_rate * texture.filter_bits / 64));
        block.add_logic(
            costs_.texture_unit * 0.05 *
            (std::min<double>(texture.gradient_rate, texture.address_rate) + texture.channel_bits / 32.0));
        block.add_tag_pipelines(std::min<double>(texture.miss_rate, texture.sector_rate) / 4);
        block.add_cache(texture.cache);
        block.add_tag_pipelines(texture.tag_rate);
        block.add_port(16 * texture.sector_rate);
        block.add_sram((texture.fifo_depth + texture.requests.depth) * warp_payload_bytes);
        block.add_links(texture);
    }

    void add_rop() {
        const RopConfig& rop = gpu_.rop;
        BlockBuilder block = begin_block(DieBlock::Rop, rop.count, gpu_.memory_clock_ratio);
        block.add_logic(costs_.rop *
                        (rop.color_rate * (0.2 + 0.02 * rop.samples_at_once) + 0.2 * rop.blend_rate +
                         0.14 * rop.fp16_blend_rate + 0.4 * rop.fp32_blend_rate + 0.04 * rop.depth_rate +
                         0.01 * std::min(rop.late_multisample_rate(), rop.depth_rate()) +
                         0.01 * rop.depth_only_rate + 0.015 * rop.shaded_depth_rate));
        block.add_port(rop.color_width + rop.clear_width + rop.memory_width +
                       std::min<double>(rop.read_width, gpu_.memory.crossbar.port_width));
        block.add_port(std::min(rop.depth_width(), 4 * rop.depth_only_rate) / 4);
        block.add_cache(rop.cache);
        block.add_sram((rop.window + rop.requests.depth) * warp_payload_bytes);
        block.add_links(rop);
    }

    void add_copy_engine() {
        const CopyEngineConfig& copy_engine = gpu_.copy_engine;
        BlockBuilder block = begin_block(DieBlock::CopyEngine, 1, gpu_.graphics_clock_ratio);
        block.add_port(2 * copy_engine.rate);
        block.add_logic(costs_.texture_unit * 0.5 * copy_engine.blit_rate);
        block.add_sram(copy_engine.buffered_chunks * 1024.0);
        block.add_buffer(copy_engine.requests, descriptor_bytes);
        block.add_links(copy_engine);
    }

    void add_crossbars() {
        BlockBuilder block = begin_block(DieBlock::Crossbars, 1, gpu_.memory_clock_ratio);
        const auto add_switch = [&](double input_count, double output_count, double width_bytes) {
            block.add_logic(input_count * output_count * width_bytes * costs_.crosspoint_byte);
            block.add_port((input_count + output_count) * width_bytes / 2);
        };

        // The front end, the copy engine and the display have a port each.
        const MemoryCrossbarConfig& memory = gpu_.memory.crossbar;
        const double partition_count = gpu_.memory.partitions, other_client_count = gpu_.rop.count + 3;
        const auto get_sm_width = [&](double width) { return width > 0 ? width : memory.port_width(); };
        const auto apply_gpc_limit = [&](double per_sm, double per_gpc) {
            return per_gpc > 0 ? std::min(sm_count_ * per_sm, gpu_.gpcs * per_gpc) : sm_count_ * per_sm;
        };
        const double request_bytes_per_sm = get_sm_width(memory.sm_request_width),
                     response_bytes_per_sm = get_sm_width(memory.sm_response_width);
        block.add_port(sm_count_ * (request_bytes_per_sm + response_bytes_per_sm) / 2 +
                       (other_client_count + partition_count) * memory.port_width);
        block.add_tag_pipelines(apply_gpc_limit(1, memory.gpc_request_rate));
        block.add_logic(costs_.crosspoint_byte * partition_count *
                        (apply_gpc_limit(request_bytes_per_sm, memory.gpc_write_width) +
                         apply_gpc_limit(response_bytes_per_sm, memory.gpc_response_width) +
                         2 * other_client_count * memory.port_width));
        block.add_buffer(
            (sm_count_ + other_client_count) * memory.clients.depth + partition_count * memory.slices.depth,
            request_bytes);

        const PixelCrossbarConfig& pixels = gpu_.pixel_crossbar;
        add_switch(graphics_gpc_count_, gpu_.rop.count, pixels.request_width + pixels.reply_width);
        block.add_buffer(graphics_gpc_count_ * pixels.requests.depth + gpu_.rop.count * pixels.replies.depth,
                         tile_bytes);

        add_switch(gpu_.get_graphics_sm_count(), graphics_gpc_count_, 2 * gpu_.work_crossbar.rate);
        block.add_links(gpu_.work_crossbar, gpu_.get_graphics_sm_count());
    }

    void add_mmu() {
        const MmuConfig& mmu = gpu_.memory.mmu;
        BlockBuilder block = begin_block(DieBlock::Mmu, mmu.enabled ? 1 : 0, gpu_.memory_clock_ratio);
        const auto add_tlbs = [&](const TlbConfig& tlb, double count, double look_up_rate) {
            block.add_buffer(count * tlb.entries, 4 + 4.0 * tlb.entry_pages);
            block.add_buffer(count * (tlb.ways + tlb.miss_registers), descriptor_bytes);
            block.add_tag_pipelines(count * (look_up_rate + tlb.miss_rate) / 2);
        };
        add_tlbs(mmu.l1_tlb, sm_count_ + gpu_.rop.count + 3, 1);
        add_tlbs(mmu.l2_tlb, gpu_.gpcs + 1, mmu.l2_tlb.rate * mmu.l2_tlb.ports);
        add_tlbs(mmu.l3_tlb, 1, mmu.l3_tlb.rate * mmu.l3_tlb.ports);
        block.add_buffer(mmu.walkers + mmu.walk_cache_entries, descriptor_bytes);
    }

    void add_l2() {
        const L2Config& l2 = gpu_.memory.l2;
        BlockBuilder block = begin_block(DieBlock::L2, gpu_.memory.partitions, gpu_.memory_clock_ratio);
        block.add_cache(l2);
        block.add_port(2 * l2.width + l2.clear_rate);
        block.add_tag_pipelines(l2.tag_rate);
        block.add_logic(costs_.fp32_lane * (8 * l2.atomic_rate + l2.same_address_atomic_rate));
        block.add_buffer(l2.waiting_reads, descriptor_bytes);
        if (l2.halves.enabled) {
            block.add_port(l2.halves.link_width + l2.halves.link_response_width);
            block.add_buffer(l2.halves.link.depth, request_bytes);
        }
        for (const bool has_codec : {l2.color_compression(), l2.depth_compression()})
            if (has_codec) block.add_logic(costs_.rop);
    }

    void add_dram_interface() {
        const DramConfig& dram = gpu_.memory.dram;
        BlockBuilder block = begin_block(DieBlock::Dram, gpu_.memory.partitions, gpu_.memory_clock_ratio);
        block.add_analog(dram.pseudo_channels * dram.bus_bits * dram.area.dram_pin);
        // The serializers and the controller's data path grow with the bandwidth.
        block.add_port(8 * get_channel_gigabytes_per_second(gpu_));
        block.add_logic(costs_.scheduler);
        block.add_buffer(dram.pseudo_channels * (dram.read_entries + dram.write_entries), warp_payload_bytes);
        block.add_buffer(dram.get_bank_count(), request_bytes);
        block.add_links(dram);
    }

    void add_other() {
        BlockBuilder block = begin_block(DieBlock::Other, 1);
        block.add_analog(costs_.other);
        block.add_logic(sm_count_ * costs_.sm_other);
        block.add_sram(gpu_.display.fifo_bytes);
        block.add_links(gpu_.display);
    }

    const GpuConfig& gpu_;
    const AreaConfig& costs_;
    const int sm_count_, graphics_gpc_count_;
    DieArea die_;
};

}  // namespace

double DieArea::get_scaled_mm2(const BlockArea& block) const {
    return block.instance_count * (block.logic_mm2 * scale.logic_area + block.memory_mm2 * scale.memory_area +
                                   block.analog_mm2 * scale.analog_area);
}

double DieArea::get_total_mm2() const {
    double total = 0;
    for (const BlockArea& block : blocks) total += get_scaled_mm2(block);
    return total;
}

double DieArea::get_digital_mm2() const {
    double total = 0;
    for (const BlockArea& block : blocks) total += block.instance_count * block.get_digital_mm2();
    return total;
}

double get_channel_gigabytes_per_second(const GpuConfig& gpu) {
    const DramConfig& dram = gpu.memory.dram;
    return dram.data_rate * dram.pseudo_channels * dram.bus_bits / 8000;
}

DieArea estimate_area(const GpuConfig& gpu, const AreaConfig& costs) {
    return AreaEstimator(gpu, costs).estimate();
}

DieArea estimate_area(const SystemConfig& config) {
    DieArea die = estimate_area(config, config.area);
    die.scale = compute_process_scale(config.process.node);
    return die;
}

}  // namespace trilife

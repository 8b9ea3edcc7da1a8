# The raster engine, pre-ROP and ROP of the H100 and H200.
raster:
  setup_rate: 0.82                  # measured: triangles.nothing
  pixel_rate: 16                    # measured: fills.keep-none-off
  block_rate: 1                     # measured: soups.nothing
  z_cull_bits: 16                   # estimated: between fills.close and occlusion.gap
  z_cull_accept: true               # measured: fills.pass-off against fills.unequal-off
  z_cull_update_queue: 700          # measured: occlusion.keep, fills.fail-*-4x
pre_rop:
  tile_bins: 31                     # measured: packing.points; 32 bins, of which one is being emptied
  bin_warps: 16                     # measured: packing.grid
  load_balancing: true              # measured: packing.tile
  warps: 80                         # estimated
  sm_width: 32                      # estimated
  export_width: 32                  # measured: fills.export
rop:
  count: 1                          # measured: clears
  memory_width: 32                  # measured: clears
  read_width: 32                    # measured: fills.closefail-off
  write_header: 32                  # measured: fills.none-write
  read_header: 32                   # measured: fills.none-blend
  depth_merge_bytes: 64             # measured: triangles.zonly
  draw_switch_cycles: 28            # measured: draws.*-32px
  fast_depth_clear: false           # measured: clears
  fast_color_clear: false           # measured: clears
  separate_stencil: true            # measured: clears, fills.mask
  skip_unchanged: true              # measured: fills.same, formats.*-blend
  color_group: eight_samples        # measured: triangles.color
  color_rate: 8                     # measured: formats.r8-write
  blend_rate: 8                     # measured: formats.rgba8-blend
  fp16_blend_rate: 4                # measured: formats.rgba16f-blend
  fp32_blend_rate: 2                # measured: formats.r32f-blend
  fp32_blend_channels: 1            # measured: formats.rgba32f-blend
  depth_width: 32                   # measured: soups.depth-reach100, whose reads mostly hit
  late_multisample_rate: 5.8        # measured: late_z.knot-4x-keep and holes
  clear_width: 128                  # measured, as a lower bound: clears.s
  window: 256                       # estimated: enough to hide the L2 latency
  clean_delay: 256                  # estimated
  cache: {size: 64 KiB, miss_registers: 256}  # measured: 32 KiB for colour; estimated: as much for depth

# GeForce4 Ti 4600 (NV25). The chip has no SMs; one SM models its vertex and pixel pipelines at the same throughput.
# Parameters that are not listed are estimates and have the values of the GTX 980.
include: ddr-2002
clock: 300 MHz                              # published
gpcs: 1
sms: 1
host: {bus: agp, rate: 1.066, packet_overhead: 0}  # published: AGP 4x
distributor:
  rate: 1                                   # estimated
  cache: {size: 2 KiB}                      # estimated: the primitive cache
polymorph:
  viewport_rate: 0.453                      # published: 136 million vertices per second
  vertex_cache: {size: 4 KiB}               # estimated
  varyings_on_chip: true                    # estimated
sm:
  fp32: {lanes: 64}                         # estimated
  integer: {lanes: 64}                      # estimated
  multiply: {lanes: 64, latency: 6}         # estimated
  fp16: {lanes: 32}                         # estimated
texture:
  filter_rate: 8                            # published: 4 pixel pipelines with 2 texture units each
  address_rate: 8                           # published
  cache: {size: 16 KiB, ways: 32}           # estimated
raster: {pixel_rate: 4, depth_only_rate: 4}  # published: 4 pixel pipelines
rop:
  count: 1
  color_rate: 4                             # published
  blend_rate: 4                             # estimated
  samples_at_once: 4                        # published: 4.8 billion samples per second
  depth_rate: 16                            # published: 4.8 billion samples per second
  depth_only_rate: 16                       # published: 4.8 billion samples per second
  fast_color_clear: false                   # published: only Z has a fast clear
  cache: {size: 16 KiB, sector_bytes: 8}    # estimated: the pixel cache
memory:
  mmu: {enabled: false}                     # published: local memory is addressed physically
  partitions: 4                             # published: 4 x 32 bits
  crossbar: {flit_bytes: 8, clients: {latency: 4}}  # published: 64-bit accesses; estimated
  l2:
    enabled: false                          # published: the chip has no L2
    size: 8 KiB                             # estimated: buffers the lines in flight
    hit_latency: 2                          # estimated
    fill_latency: 4                         # estimated
    color_compression: false                # published: only Z is compressed
dram:
  burst_length: 2                           # published
  read_entries: 4                           # estimated from the sustained bandwidth
  write_entries: 4                          # estimated from the sustained bandwidth
  link: {latency: 2}                        # estimated
process: {node: 150, clock: 300 MHz, voltage: 1.65, min_voltage: 1.2}  # published; published; estimated
# Estimated: the chip's fixed-point pipelines and queues are about a twelfth of the size of those that model them.
area:
  sram: 0.0003
  register_file: 0.0004
  buffer: 0.0008
  fp32_lane: 0.002
  scheduler: 0.025
  texture_unit: 0.018
  geometry: 0.16
  raster: 0.32
  rop: 0.025
  port_byte: 0.00025
  crosspoint_byte: 0.000025
  other: 5
energy: {board_power: 3}                    # estimated

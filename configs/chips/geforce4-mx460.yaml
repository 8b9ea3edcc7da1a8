# GeForce4 MX 460 (NV17). Parameters that are not listed have the values of the Ti 4600.
include: geforce4-ti4600
clock: 300 MHz                              # published
polymorph: {viewport_rate: 0.127}           # published: 38 million vertices per second
sm:
  fp32: {lanes: 32}                         # estimated
  integer: {lanes: 32}                      # estimated
  multiply: {lanes: 32, latency: 6}         # estimated
  fp16: {lanes: 16}                         # estimated
texture: {filter_rate: 4, address_rate: 4}  # published: 2 pixel pipelines with 2 texture units each
raster: {pixel_rate: 2, depth_only_rate: 2}  # published: 2 pixel pipelines
rop:
  color_rate: 2                             # published
  blend_rate: 2                             # estimated
  samples_at_once: 2                        # estimated
  depth_rate: 4                             # estimated
  depth_only_rate: 4                        # estimated
  cache: {sector_bytes: 16}                 # published: 128-bit accesses
memory:
  partitions: 2                             # published: 2 x 64 bits
  crossbar: {flit_bytes: 16}                # published
dram:
  data_rate: 550                            # published
  bus_bits: 64                              # published
  ranks: 1                                  # published: 64 MiB
  timing: {ras: 32.7 ns}                    # estimated: 9 clocks, as on the Ti 4600
  row_bytes: 2 KiB                          # two DRAM chips in parallel

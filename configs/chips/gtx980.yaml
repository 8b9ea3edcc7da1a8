# GeForce GTX 980 (Maxwell GM204). Parameters that are not listed have their default values, which are estimates. The
# default SM, L1, crossbar and L2 latencies sum to the latencies measured on Maxwell.
include: gddr5-7000
clock: 1126 MHz                             # published
gpcs: 4                                     # published
sms: 4                                      # published
sm:
  warps: 64                                 # published
  registers: 65536                          # published
  schedulers: 4                             # published
  dispatch_units: 2                         # published
  fp32: {lanes: 128, latency: 6}            # published; measured
  sfu: {lanes: 32}                          # published
  load_store: {lanes: 32}                   # published
  fp64: {lanes: 4}                          # published: 1/32 of the fp32 rate
  workgroups: 32                            # published
  shared_memory: {size: 96 KiB, banks: 32}  # published
texture: {filter_rate: 8}                   # published
raster: {pixel_rate: 16}                    # published
rop: {count: 8, color_rate: 8}              # published: 64 ROPs
memory:
  mmu: {enabled: true}                      # published: the default TLBs, measured by Mei and Chu; estimated latencies
  partitions: 8                             # published: 256 bits
  l2: {size: 256 KiB}                       # published: 2 MiB
dram:
  read_entries: 16                          # estimated from the sustained bandwidth
  write_entries: 16                         # estimated from the sustained bandwidth
process: {node: 28, clock: 1126 MHz, voltage: 1.05}  # published; published; estimated

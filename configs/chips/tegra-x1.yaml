# Tegra X1 (Maxwell GM20B). Parameters that are not listed have the values of the GTX 980.
include: lpddr4-3200
clock: 1000 MHz                             # published
gpcs: 1                                     # published
sms: 2                                      # published
host: {rate: 25.6, latency: 100}            # estimated: the CPU is on the same die and shares the DRAM
distributor: {rate: 1}                      # estimated
sm:
  shared_memory: {size: 64 KiB}             # published
  fp16: {lanes: 128}                        # published: each core processes a packed pair
compiler: {fp16_cost: 1}                    # derived from sm.fp16.lanes
pre_rop: {sm_width: 32}                     # estimated: the width at which two SMs saturate 16 ROPs
rop: {count: 2, color_rate: 8}              # published: 16 ROPs
memory:
  mmu: {enabled: true}                      # estimated: the TLBs of the larger Maxwell chips
  partitions: 2                             # published: 64 bits
  shared_with_host: true                    # published: the CPU and the GPU share the DRAM
  l2: {size: 128 KiB}                       # published: 256 KiB
dram:
  read_entries: 16                          # estimated from the sustained bandwidth
  write_entries: 16                         # estimated from the sustained bandwidth
process: {node: 20, clock: 1000 MHz, voltage: 1.05}  # published; published; estimated
area: {other: 0}                            # the area is that of the GPU and the DRAM interface, not of the whole SoC
energy:
  sm_power: 1                               # estimated: low-leakage transistors
  board_power: 0                            # the rest of the SoC is not counted

# GeForce GTX 480 (Fermi GF100). Parameters that are not listed are estimates and have the values of the GTX 980. The SM
# clock is twice the graphics clock, so the rates under `polymorph` and `texture`, which are per SM cycle, are half of
# the data sheet values.
include: gddr5-3696
clock: 1401 MHz                             # published
graphics_clock_ratio: 0.5                   # published
memory_clock_ratio: 0.5                     # estimated
gpcs: 4                                     # published
sms: [4, 4, 4, 3]                           # published
host: {rate: 8}                             # published: PCIe 2.0 x16
polymorph:
  fetch_rate: 1                             # estimated
  viewport_rate: 0.125                      # published
  tessellation_rate: 0.125                  # estimated: matches the viewport transform
  geometry_rate: 0.375                      # estimated
  setup_rate: 1                             # estimated
sm:
  warps: 48                                 # published
  registers: 32768                          # published
  register_granule: 2                       # published
  bank_ports: 2                             # estimated: operand collectors hide most conflicts
  operand_reuse: false                      # published: introduced with Maxwell
  schedulers: 2                             # published
  dispatch_units: 1                         # published
  fp32: {lanes: 32, latency: 18}            # published; estimated
  integer: {lanes: 32, latency: 18}         # published; estimated
  multiply: {lanes: 16, latency: 18}        # published; estimated
  fp16: {lanes: 16, latency: 18}            # estimated: a packed pair executes as two fp32 operations
  conversion: {lanes: 16, latency: 22}      # published; estimated
  sfu: {lanes: 4, latency: 40}              # published; estimated
  attribute: {lanes: 16, latency: 40}       # estimated
  load_store: {lanes: 16}                   # published
  texture: {lanes: 16}                      # estimated
  control: {lanes: 32, latency: 18}         # estimated
  fp64: {lanes: 4, latency: 48}             # published: 1/8 of the fp32 rate; estimated
  workgroups: 8                             # published
  shared_memory:
    size: 48 KiB                            # published
    granule: 128                            # published
    pass_cycles: 2                          # published: a bank delivers 32 bits in two cycles
    atomic_cycles: 24                       # estimated: a software loop on lock bits
    latency: 30                             # estimated
  barrier_latency: 20                       # estimated
  l1:
    unified_size: 64 KiB                    # published
    out_of_order_loads: true                # estimated: misses wait in MSHRs
    cache: {size: 16 KiB, ways: 4}          # published: the size in graphics mode; estimated
    bandwidth: 64                           # published
texture:
  filter_rate: 2                            # published
  address_rate: 2                           # published
  tag_rate: 1                               # estimated
  sector_rate: 2                            # estimated
  cache: {size: 12 KiB, ways: 24}           # published; estimated
raster: {pixel_rate: 8}                     # published
pre_rop: {sm_width: 8}                      # measured: 2 pixels per clock per SM
rop:
  count: 6                                  # published: 48 ROPs
  fp16_blend_rate: 4                        # estimated
memory:
  mmu: {enabled: true}                      # published: the default TLBs, measured by Mei and Chu; estimated latencies
  partitions: 12                            # published: 384 bits
  l2:
    size: 64 KiB                            # published: 768 KiB
    width: 32                               # published: 384 bytes per clock
    atomic_rate: 0.25                       # estimated: 24 atomics per clock on different words
    same_address_atomic_rate: 0.111         # estimated: one atomic per 9 clocks
dram:
  read_entries: 16                          # estimated from the sustained bandwidth
  write_entries: 16                         # estimated from the sustained bandwidth
compiler: {register_limit: 63, register_target: 20}  # published; estimated
process: {node: 40, clock: 1401 MHz, voltage: 1.0}  # published; published; estimated
energy:                                     # estimated, with the rated power as a guide
  sm_power: 8                               # high leakage, at about 90 °C
  issue: 1500                               # a hardware scoreboard
  fp32: 800                                 # deep pipelines at twice the clock
  integer: 800

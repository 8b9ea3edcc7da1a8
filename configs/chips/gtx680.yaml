# GeForce GTX 680 (Kepler GK104). Parameters that are not listed are estimates and have the values of the GTX 980.
include: gddr5-7000
clock: 1006 MHz                             # published
gpcs: 4                                     # published
sms: 2                                      # published
polymorph:
  fetch_rate: 4                             # estimated
  tessellation_rate: 0.5                    # estimated: matches the viewport transform
  geometry_rate: 1.5                        # estimated
  viewport_rate: 0.5                        # published
sm:
  warps: 64                                 # published
  registers: 65536                          # published
  operand_reuse: false                      # published: introduced with Maxwell
  schedulers: 4                             # published
  dispatch_units: 2                         # published
  fp32: {lanes: 192, latency: 9}            # published; measured
  integer: {lanes: 160, latency: 9}         # published; estimated
  multiply: {lanes: 32, latency: 9}         # published; estimated
  fp16: {lanes: 96, latency: 9}             # estimated: a packed pair executes as two fp32 operations
  sfu: {lanes: 32}                          # published
  load_store: {lanes: 32}                   # published
  fp64: {lanes: 8, latency: 30}             # published: 1/24 of the fp32 rate; estimated
  workgroups: 16                            # published
  shared_memory:
    size: 48 KiB                            # published
    bank_bytes: 8                           # published
    atomic_cycles: 16                       # estimated: a software loop on lock bits
    latency: 20                             # estimated
  l1:
    unified_size: 64 KiB                    # published
    out_of_order_loads: true                # estimated: misses wait in MSHRs
    cache: {size: 16 KiB, ways: 4, hit_latency: 10}  # published; estimated; from the measured 35-cycle load latency
texture:
  requests: {depth: 24}                     # estimated: hides the address stage's latency at this rate
  filter_rate: 16                           # published
  address_rate: 16                          # published
  tag_rate: 8                               # estimated
  sector_rate: 16                           # estimated
raster: {pixel_rate: 8}                     # published
rop: {count: 4}                             # published: 32 ROPs
memory:
  mmu:                                      # published: measured on a Tesla K80 by Karnagel et al.
    enabled: true
    buffer_page_bytes: 128 KiB
    page_bytes: 128 KiB
    l2_tlb: {entry_pages: 16}
    l3_tlb: {entry_pages: 16}
  partitions: 8                             # published: 256 bits
  crossbar: {clients: {latency: 64}}        # from the measured 200-cycle L2 hit latency
  l2: {size: 64 KiB, fill_latency: 32}      # published: 512 KiB; from the measured 331-cycle miss latency
dram:
  data_rate: 6008                           # published
  rows: 8192                                # published: 2 GiB
  timing: {cl: 11.3 ns, cwl: 3.32 ns}       # estimated
  read_entries: 16                          # estimated from the sustained bandwidth
  write_entries: 16                         # estimated from the sustained bandwidth
compiler: {register_limit: 63}              # published
process: {node: 28, clock: 1006 MHz, voltage: 1.1}  # published; published; estimated
energy:                                     # estimated, with the rated power as a guide
  sm_power: 4
  issue: 1000                               # the schedulers share the execution units
  register_byte: 2                          # no operand reuse cache

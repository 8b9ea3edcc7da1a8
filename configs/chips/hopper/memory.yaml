# The L1, address translation, crossbar and L2 of the H100 and H200. The L2 runs at 1710 MHz, which is 0.864 of the SM
# clock; its rates below are per SM cycle. A measurement that names no probe was too long to keep as one.
sm:
  l1:
    cache:
      size: 184 KiB                 # measured: memory.l1-size
      ways: 46                      # estimated
      hit_latency: 15               # measured: a load takes 40 cycles
      write_policy: write_through   # measured: stores to local arrays
    aggregate_atomics: true         # observed in the driver's code; measured with one counter
    unified_size: 256 KiB           # published
    tag_rate: 4                     # measured: memory.l1-stride
    tag_banks: 4                    # measured: random reads that hit
    data_bank_conflicts: true       # measured: memory.l1-stride
    out_of_order_loads: true        # measured: memory.hit-under-miss
    global_requests: 512            # estimated: sustains one request per cycle
memory:
  partitions: 80                    # published: five stacks of 16 channels
  interleave_bytes: 512             # measured: memory.atomic
  crossbar:
    clients: {latency: 104, depth: 512}  # measured: L2 hit latency; estimated
    slices: {depth: 128}            # estimated: far requests that wait for the link rarely block a port
    sm_request_width: 32            # measured: memory.port-write
    gpc_request_rate: 16            # measured with CUDA: a lower bound
    gpc_write_width: 365            # measured with CUDA
    gpc_response_width: 555         # measured with CUDA
  mmu:
    enabled: true
    buffer_page_bytes: 4 KiB        # measured: reach of random reads; CUDA's buffers have 2 MiB pages
    page_bytes: 2 MiB               # measured: random reads of images
    l1_tlb:                         # measured: memory.gather and tlb-latency; the miss registers are estimated
      {entries: 16, ways: 16, entry_pages: 8, miss_rate: 0.66, miss_latency: 2, miss_registers: 32}
    l2_tlb:                         # measured: memory.spread and tlb-latency, also on more SMs; no set conflicts show
      {entries: 2048, ways: 2048, entry_pages: 16, ports: 3, rate: 0.955, miss_latency: 48, miss_registers: 19}
    l3_tlb:                         # estimated from gathers in 384 to 1024 MiB
      {entries: 3712, ways: 8, entry_pages: 32, rate: 4}
    address_bits: 49                # published
    walkers: 10                     # estimated from gathers in 512 and 1024 MiB
  l2:
    size: 640 KiB                   # published: 50 MiB
    reference_size: 640 KiB         # the latencies are measured at this size
    tag_rate: 0.864                 # measured: one request per L2 cycle
    width: 55.3                     # published: 64 bytes per L2 cycle
    fill_bytes: 64                  # measured with CUDA
    miss_registers: 256             # estimated from the bandwidth of strided reads
    ecc: true                       # measured: strided writes
    atomic_rate: 0.68               # measured: memory.atomic
    same_address_atomic_rate: 0.67  # measured: memory.atomic
    fill_latency: 67                # measured: DRAM load latency
    depth_compression: false        # measured: clears
    color_compression: false        # measured: clears
    halves:
      enabled: true                 # published
      link_width: 13.8              # measured: writes that hit; 16 bytes per L2 cycle
      link_flit_bytes: 64           # measured: random writes that hit
      link: {latency: 76, depth: 128}  # measured with CUDA: a far hit takes 175 cycles more; estimated

# The SM of the H100 and H200.
sm:
  warps: 64                         # published
  graphics_warps: 48                # estimated: typical of meshes; 64 occur under large triangles
  schedulers: 4                     # published
  dispatch_units: 1                 # published
  greedy_cycles: 16                 # estimated: the compiler marks instructions at which a warp yields
  register_banks: 2                 # measured on Volta and later
  bank_ports: 2                     # measured on Volta and later
  wide_access_cycles: 2             # measured with CUDA
  divergence_latency: 7             # measured: 6 for a loop exit with CUDA, 9 in an eight-way branch
  condition_latency: 9              # measured with CUDA
  fp32: {lanes: 128, latency: 4}    # published; measured
  integer: {lanes: 64, latency: 4}  # published; measured
  integer_on_cores: false           # published
  scalar_interpolation: true        # measured: arithmetic.varyings
  fp16: {lanes: 64, latency: 6}     # measured: arithmetic.half
  sfu: {lanes: 16, latency: 17}     # published; measured
  conversion: {lanes: 16}           # published
  attribute: {lanes: 16}            # measured: arithmetic.varyings
  fp64: {lanes: 64, latency: 8}     # published; measured with CUDA
  fp64_divide_passes: 52            # measured: the throughput of the driver's subroutine
  retain_instructions: true         # measured: straight-line code after a barrier
  barrier_interval: 2               # measured: compute.barrier
  barrier_latency: 0                # measured: compute.barrier
  early_workgroup_release: true     # measured: compute.drain
  workgroup_queue: {latency: 112, depth: 16}  # measured: half of compute.turnaround; estimated
  shared_memory:
    size: 48 KiB                    # measured: compute.resident; CUDA can use 228 KiB
    granule: 128                    # published
    latency: 5                      # measured: compute.shared-latency
    ports: 2                        # measured with CUDA
    atomic_cycles: 1                # measured: compute.atomic-add
    merge_increments: true          # measured: compute.atomic-increment

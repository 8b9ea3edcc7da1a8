# The process and energies of the H100 and H200.
process:
  node: 4                           # published
  clock: 1980 MHz                   # published
  voltage: 0.95                     # estimated
  min_voltage: 0.7                  # estimated
  threshold_voltage: 0.35           # estimated
sm: {l1: {cache: {reference_size: 256 KiB}}}  # published: the latencies are measured on a cache of this size
texture: {cache: {reference_size: 256 KiB}}   # published: the same cache
rop: {cache: {reference_size: 64 KiB}}        # estimated
area:
  sm_other: 10                      # estimated: the tensor cores
  other: 100                        # estimated: includes the 18 NVLink ports
energy:                             # measured: `validate.py power --part calibration --fit`
  issue: 750
  fp32: 293
  fp16: 183
  fp64: 878
  integer: 721
  uniform: 45.1
  multiply: 275
  sfu: 722
  conversion: 193
  register_byte: 0.694
  shared_memory_pass: 319
  l1_byte: 6.37
  cache_access: 40.2
  texture_tap: 365
  texture_sector: 456
  crossbar_byte: 33.5
  l2_byte: 16.7
  atomic: 89.3
  sm_power: 0.944
  board_power: 25                   # estimated

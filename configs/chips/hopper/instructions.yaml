# The instruction set and the compiler of the H100 and H200. "Observed" values are read from the machine code that
# NVIDIA's OpenGL driver generates for the named probes.
sm:
  multiply: {lanes: 64, latency: 4}  # published; measured
  instructions:
    conversion_on_sfu: true          # measured: shaders.floor-exp
    derivative_by_shuffle: true      # measured: arithmetic.derivative
    multiply_high_passes: 2          # measured: shaders.modulo-constant
    buffer_setup_cycles: 1           # observed
compiler:
  register_banks: 2                  # measured on Volta and later
  uniform_registers: 63              # published
  reserved_registers: 2              # observed
  extra_graphics_registers: 8        # observed: pixel shaders with many textures take 40 registers
  unroll_limit: 1100                 # observed: shaders.constant-loop*
  unroll_geometric_loops: false      # observed
  integer_booleans: true             # measured: arithmetic.step, arithmetic.select
  bit_field_extract: false           # observed: shaders.bit-field
  add_on_multiplier: true            # measured: arithmetic.intadd
  fast_conversions: true             # measured: arithmetic.convert
  check_each_access: true            # observed
  aggregate_shared_atomics: true     # observed
  select_limit: 4                    # estimated: an array of 8 elements is observed in local memory

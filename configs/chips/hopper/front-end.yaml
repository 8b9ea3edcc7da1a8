# The host link and front end of the H100 and H200.
driver: {queued_beforehand: true}   # matches the timing method used on the hardware
host: {rate: 63}                    # published: PCIe 5.0 x16
front_end:
  draw_cycles: 93                   # measured: draws.uniform, minus the command decode time
  program_switch_cycles: 97         # measured: draws.program, minus the command decode time
  state_switch_cycles: 37           # measured: draws.depth, blend and texture, likewise
  decode_ahead_cycles: 8000         # estimated: longer than a drain, because the hardware overlaps frames
  barrier_cycles: 2000              # measured: passes.barrier, minus the model's drain
  target_switch_cycles: 3900        # measured: passes, minus the model's drain
  target_resize_cycles: 2200        # measured: passes.sizes, shadow and shadow-bloom
  compute_switch_cycles: 6000       # measured: passes.dispatch

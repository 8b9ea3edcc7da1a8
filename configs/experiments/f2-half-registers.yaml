title: fp16 register usage and occupancy
about: >
  A shader keeps 16 to 288 `highp` or `mediump` values live across a chain of dependent texture reads. The chip is a
  Tegra X1.
expected: Two fp16 values share a register, which increases occupancy and reduces spilling.

scenes: scenes/temporaries.yaml
config: tegra-x1
grid:
  scene.precision: [highp, mediump]
  scene.vectors: [4, 8, 12, 16, 24, 32, 48, 72]
frames: 2

columns:
  values: 4 * scene.vectors
  resident_warps: count('core.resident_warp_cycles') / (cycles * gpcs * sms)
  spilled_bytes_per_pixel: count('l1.local_bytes') / fragment_invocations
  speedup: cycles[scene.precision == 'highp'] / cycles
plots:
  - {x: values, y: resident_warps, log: x}
  - {x: values, y: cycles, log: xy}

figures:
  - {what: "Resident warps with 96 values, highp", expected: Low, ours: resident_warps, where: "values == 96 and scene.precision == 'highp'"}
  - {what: "Resident warps with 96 values, mediump", expected: About twice as many, ours: resident_warps, where: "values == 96 and scene.precision == 'mediump'"}
  - {what: "Spill traffic with 288 values, highp", expected: Above 0, ours: spilled_bytes_per_pixel, unit: B per pixel, where: "values == 288 and scene.precision == 'highp'"}
  - {what: "Spill traffic with 288 values, mediump", expected: Lower, ours: spilled_bytes_per_pixel, unit: B per pixel, where: "values == 288 and scene.precision == 'mediump'"}
explanation: >
  The register file limits the number of resident warps, so halving the registers per thread doubles that number, up to
  the limit of 64 per SM. Above 255 registers, values spill to local memory through the L1. The speedup comes from both
  effects and from packed arithmetic.

checks:
  - that: fp16 increases the number of resident warps by at least 50%
    holds: resident_warps > 1.5 * resident_warps[scene.precision == 'highp']
    where: values == 96 and scene.precision == 'mediump'
  - that: 288 values spill in fp32 but not in fp16
    holds: (spilled_bytes_per_pixel > 0) == (scene.precision == 'highp')
    where: values == 288
small:
  set: {sms: 1, scene.size: 64}
  grid: {scene.vectors: [24, 72]}
mechanism_off: {compiler.pair_halves: false}

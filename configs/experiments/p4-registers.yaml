title: Register pressure and latency hiding
about: >
  A pixel shader executes a chain of dependent texture reads on one SM and keeps an increasing number of values live in
  registers across the chain.
expected: Occupancy falls, the texture latency is exposed, and throughput decreases in steps.

scenes: scenes/texture-chain.yaml
set: {gpcs: 1, sms: 1}
frames: 2
grid:
  scene.values: {from: 8, to: 232, step: 8}

columns:
  resident_warps: count('core.resident_warp_cycles') / cycles
  reads_per_cycle: count('texture.taps') / cycles
  texture_stalls: count('core.slots_texture') / (count('core.slots_*') + warp_instructions)
  relative_throughput: reads_per_cycle / first(reads_per_cycle)
plots:
  - {x: scene.values, y: resident_warps}
  - {x: scene.values, y: reads_per_cycle}

figures:
  - {what: Resident warps with the fewest live values, expected: The limit of 64, ours: first(resident_warps)}
  - {what: Resident warps with the most live values, expected: 8 at 255 registers, ours: last(resident_warps)}
  - {what: Relative throughput with the most live values, expected: Below 100%, ours: 100 * last(relative_throughput), unit: "%"}
explanation: >
  Each scheduler has a quarter of the 65,536 registers and holds an integer number of warps, so occupancy falls in steps
  of four warps. The first steps have little effect, because the remaining warps still saturate the texture unit. At
  lower occupancy, each warp has one read in flight, and throughput equals the resident warp count divided by the
  latency.

checks:
  - {that: Register pressure reduces occupancy, holds: last(resident_warps) < 8.01 and first(resident_warps) > 40}
  - {that: Low occupancy exposes the texture latency, holds: last(relative_throughput) < 0.4}
  - that: Throughput is constant at a given occupancy
    holds: near(reads_per_cycle, last(reads_per_cycle), 0.08)
    where: scene.values >= 176
small:
  set: {scene.size: 64, scene.reads: 64}
  grid: {scene.values: [8, 176, 208]}
# Enlarge the register file so that it does not limit occupancy.
mechanism_off: {sm.registers: 1048576}

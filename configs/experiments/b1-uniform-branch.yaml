title: Uniform and per-pixel branches
about: >
  A pixel shader has one `if` with two arms of equal length. The condition is a compile-time constant (no branch
  remains), a uniform, true in the left half of the screen, or true in every other pixel. The chip is a GTX 980 reduced
  to two SMs.
expected: A uniform branch has almost no overhead.

scenes: scenes/two-arms.yaml
set: {gpcs: 1, sms: 2, scene.size: 384}
grid:
  condition:
    cases:
      no branch: {scene.condition: always}
      uniform: {scene.condition: flag}
      half the screen: {scene.condition: left}
      every other pixel: {scene.condition: checker}
  scene.rounds: [8, 16, 32, 64]
frames: 2

columns:
  arm_length: 4 * scene.rounds
  relative_cycles: cycles / cycles[condition == 'no branch']
  instructions_per_warp: warp_instructions / count('core.pixel_warps_launched')
  divergent_branches: count('core.divergent_branches')
plots:
  - {x: arm_length, y: relative_cycles, log: x, unit: cycles relative to no branch}

figures:
  - {what: "Uniform branch, 256 instructions per arm", expected: About 1x, ours: relative_cycles, unit: x, where: "condition == 'uniform' and arm_length == 256"}
  - {what: "Per-pixel branch, coherent warps", expected: About 1x, ours: relative_cycles, unit: x, where: "condition == 'half the screen' and arm_length == 256"}
  - {what: "Per-pixel branch, divergent warps", expected: About 2x, ours: relative_cycles, unit: x, where: "condition == 'every other pixel' and arm_length == 256"}
explanation: >
  The compiler knows that a uniform has the same value in all lanes, so it emits a branch without reconvergence, and
  other warps hide the branch latency. A per-pixel condition adds a comparison and a join instruction. It is expensive
  only when the lanes of a warp diverge.

checks:
  - that: A uniform branch adds less than 5% to a long arm and causes no divergence
    holds: relative_cycles < 1.05 and divergent_branches == 0
    where: condition == 'uniform' and arm_length == 256
  - that: A per-pixel branch adds less than 10% when warps are coherent
    holds: relative_cycles < 1.1
    where: condition == 'half the screen' and arm_length == 256
  - that: A divergent warp executes both arms
    holds: relative_cycles > 1.7
    where: condition == 'every other pixel' and arm_length == 256
small:
  set: {sms: 1, scene.size: 128}
  grid: {scene.rounds: [64]}
# Flatten every branch, so that every pixel executes both arms.
mechanism_off: {compiler.flatten_limit: 1000000, compiler.uniform_flatten_limit: 1000000}

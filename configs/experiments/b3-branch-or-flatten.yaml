title: HLSL [branch] versus [flatten]
about: >
  A shader has sixteen consecutive `if` statements with 1 to 32 multiply-adds per arm. The condition is either constant
  within 64-pixel cells (coherent) or alternates per pixel (divergent). The chip is a GTX 980 reduced to two SMs, with
  one dispatch unit per scheduler.
expected: Flattening is faster for short arms, and branching is faster for long, coherent arms.

scenes: scenes/hinted-branches.yaml
set: {gpcs: 1, sms: 2, sm.dispatch_units: 1}
grid:
  code:
    cases:
      flatten: {scene.hint: "[flatten]"}
      branch, coherent: {scene.hint: "[branch]"}
      branch, divergent: {scene.hint: "[branch]", scene.cell: 1}
  scene.length: [1, 2, 4, 8, 16, 32]
frames: 2

columns:
  relative_cycles: cycles / cycles[code == 'flatten']
  instructions_per_warp: warp_instructions / count('core.pixel_warps_launched')
plots:
  - {x: scene.length, y: relative_cycles, log: x, unit: "cycles relative to [flatten]"}

figures:
  - {what: "[branch], 1 instruction per arm", expected: Over 1x, ours: relative_cycles, unit: x, where: "code == 'branch, coherent' and scene.length == 1"}
  - {what: "[branch], 32 instructions per arm", expected: Approaches 0.5x, ours: relative_cycles, unit: x, where: "code == 'branch, coherent' and scene.length == 32"}
  - {what: "[branch], 32 instructions per arm, divergent", expected: Over 1x, ours: relative_cycles, unit: x, where: "code == 'branch, divergent' and scene.length == 32"}
explanation: >
  A flattened `if` executes both arms. With a branch, a coherent warp executes one arm plus one or two jumps and a join,
  and it stalls on each jump. A divergent warp has this overhead and also executes both arms. With two dispatch units
  and enough warps, jumps dual-issue with arithmetic instructions, and branching is faster even for the shortest arms.

checks:
  - that: Flattening is faster for short arms
    holds: relative_cycles > 1.1
    where: code != 'flatten' and scene.length == 1
  - that: "Branching is faster for long, coherent arms"
    holds: relative_cycles < 0.75
    where: code == 'branch, coherent' and scene.length == 32
  - that: Branching is always slower for divergent warps
    holds: relative_cycles > 1
    where: code == 'branch, divergent'
small:
  set: {sms: 1, scene.size: 128}
  grid: {scene.length: [1, 32]}
# Remove the attribute, so that the compiler generates the same code for both variants.
mechanism_off: {scene.hint: ""}

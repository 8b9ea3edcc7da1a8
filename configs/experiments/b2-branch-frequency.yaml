title: Divergence versus the spatial frequency of a condition
about: >
  A checkerboard selects one of two arms of 128 multiply-adds. The cell size ranges from one pixel to the entire render
  target. The cells are either aligned to power-of-two pixel boundaries or offset by 3 pixels. The chip is a GTX 980
  reduced to two SMs.
expected: A coherent warp executes one arm, and a divergent warp executes both.

scenes: scenes/two-arms.yaml
set: {gpcs: 1, sms: 2, scene.size: 256}
options: [--heat-map, divergence=1]
grid:
  scene.shift: [0, 3]
  scene.cell: [1, 2, 4, 8, 16, 32, 64, 128, 512]
frames: 2

columns:
  relative_cycles: cycles / last(cycles, scene.cell)
  divergent_fraction: count('core.divergent_branches') / count('core.pixel_warps_launched')
  lane_utilization: count('core.thread_instructions') / (32 * warp_instructions)
plots:
  - {x: scene.cell, y: relative_cycles, log: x, unit: cycles relative to one arm}
pictures:
  - {file: frame.png, caption: "32-pixel cells, offset by 3 pixels", where: scene.cell == 32 and scene.shift == 3}
  - {file: heat-divergence.png, caption: Only warps on cell edges diverge, where: scene.cell == 32 and scene.shift == 3}
  - {file: heat-divergence.png, caption: "With 8-pixel cells, nearly all warps diverge", where: scene.cell == 8 and scene.shift == 3}

figures:
  - {what: 1-pixel cells, expected: "2x: both arms", ours: relative_cycles, unit: x, where: scene.cell == 1 and scene.shift == 0}
  - {what: "32-pixel cells, aligned", expected: "1x: one arm", ours: relative_cycles, unit: x, where: scene.cell == 32 and scene.shift == 0}
  - {what: "32-pixel cells, offset", expected: Between 1x and 2x, ours: relative_cycles, unit: x, where: scene.cell == 32 and scene.shift == 3}
explanation: >
  A warp holds eight quads from one screen region, so the cycle count depends on the fraction of warps that cross a cell
  edge. The slowdown stays below 2x because the code before and after the `if` executes only once.

checks:
  - that: Divergent warps execute both arms
    holds: relative_cycles > 1.6 and divergent_fraction > 0.95
    where: scene.cell == 1
  - that: Coherent warps execute one arm
    holds: relative_cycles < 1.08 and divergent_fraction < 0.1
    where: scene.cell == 32 and scene.shift == 0
  - that: The cycle count is linear in the fraction of divergent warps
    holds: near(relative_cycles, 1 + divergent_fraction * (first(relative_cycles, scene.cell) - 1), 0.1)
small:
  set: {sms: 1, scene.size: 128}
  grid: {scene.cell: [1, 32, 512]}
# Flatten every branch, so that every pixel executes both arms.
mechanism_off: {compiler.flatten_limit: 1000000}

title: Load balancing with unified shaders
about: >
  An approximately constant amount of arithmetic is moved in steps from the pixel shader to the vertex shader, on one
  GPC.
expected: All SMs stay busy at every ratio of vertex to pixel work.

scenes: scenes/vertex-and-pixel-work.yaml
set: {gpcs: 1, scene.size: 256, scene.cells: 64}
frames: 2
grid:
  vertex_percent:
    cases:
      0: {scene.vertex_rounds: 0, scene.pixel_rounds: 64}
      25: {scene.vertex_rounds: 18, scene.pixel_rounds: 48}
      50: {scene.vertex_rounds: 36, scene.pixel_rounds: 32}
      75: {scene.vertex_rounds: 54, scene.pixel_rounds: 16}
      100: {scene.vertex_rounds: 72, scene.pixel_rounds: 0}

columns:
  fp32_utilization: 32 * count('core.fp32_instructions') / (cycles * sms * sm.fp32.lanes)
  min_sm_busy: least('core.busy_cycles') / cycles
  # With half of the cores dedicated to each stage, the stage with more work would limit utilization.
  fixed_split_bound: 0.5 / max(vertex_percent / 100, 1 - vertex_percent / 100)
plots:
  - {x: vertex_percent, y: [fp32_utilization, min_sm_busy, fixed_split_bound], unit: fraction of the time}

figures:
  - {what: Utilization of the fp32 cores, expected: High at every ratio, ours: 100 * fp32_utilization, unit: "%"}
  - {what: Busy time of the least busy SM, expected: High at every ratio, ours: 100 * min_sm_busy, unit: "%"}
explanation: >
  Vertex batches are distributed to the SMs round-robin, screen tiles are distributed by position, and each scheduler
  issues from both types of warp. `fixed_split_bound` is computed analytically, not simulated. It is the maximum
  utilization of a chip that dedicates half of its cores to each stage.

checks:
  - {that: Every SM is busy at every ratio, holds: min_sm_busy > 0.65}
  - {that: Utilization exceeds the worst case of a fixed 50/50 split, holds: fp32_utilization > 0.55}
small:
  set: {scene.size: 128, scene.cells: 32}
  where: vertex_percent % 50 == 0
# Use one screen tile for the entire render target, so that one SM shades all pixels.
mechanism_off: {screen.tile_size: 1024}

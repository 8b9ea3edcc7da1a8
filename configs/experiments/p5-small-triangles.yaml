title: Small triangles
about: One GPC renders a full-screen grid whose triangle area decreases from 2,048 pixels to one eighth of a pixel.
expected: Helper lanes dominate the cost first, and then triangle setup becomes the bottleneck.

scenes: scenes/sheets.yaml
set: {gpcs: 1, scene.size: 128, scene.rounds: 16}
frames: 2
grid:
  scene.cells: {from: 2, to: 256, factor: 2}

columns:
  pixels_per_triangle: fragment_invocations / triangles
  helper_fraction: count('core.helper_lanes') / (count('core.helper_lanes') + fragment_invocations)
  relative_cycles: cycles / first(cycles)
  triangles_per_cycle: triangles / cycles
  sm_busy: busy('core')
  setup_utilization: count('raster.triangles_set_up') / raster.setup_rate / cycles
plots:
  - {x: pixels_per_triangle, y: cycles, log: xy}
  - {x: pixels_per_triangle, y: [helper_fraction, sm_busy, setup_utilization], log: x, unit: fraction}

figures:
  - {what: Helper lanes at 8 pixels per triangle, expected: Increases, ours: 100 * helper_fraction, unit: "%", where: pixels_per_triangle == 8}
  - {what: Helper lanes below one pixel per triangle, expected: 3 of 4 lanes per quad, ours: 100 * last(helper_fraction), unit: "%"}
  - {what: Triangles per cycle at the smallest size, expected: The setup rate of 1, ours: last(triangles_per_cycle)}
explanation: >
  Pixels are shaded in 2x2 quads that belong to one triangle. A lane outside the triangle (a helper lane) executes only
  to provide derivatives, which increases the shading work by at most 4x. At smaller sizes most triangles cover no
  pixel, and the setup rate determines the frame time.

checks:
  - {that: Large triangles need few helper lanes, holds: first(helper_fraction) < 0.1}
  - that: Helper lanes increase the cost of small triangles while the SMs are the bottleneck
    holds: helper_fraction >= 0.45 and relative_cycles > 1.5 and setup_utilization < 0.6
    where: pixels_per_triangle == 2
  - {that: The smallest triangles are limited by the setup rate, holds: last(setup_utilization) > 0.7}
small:
  set: {scene.size: 80}
  grid: {scene.cells: [1, 40, 160]}
# Quad shading cannot be disabled, so remove the setup rate limit instead.
mechanism_off: {raster.setup_rate: 256}

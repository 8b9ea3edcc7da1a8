title: Branch order in a terrain shader
about: >
  A terrain has 8 layers. Each layer is projected along 3 axes (triplanar mapping), and each projection blends 3 shifted
  copies to hide repetition (stochastic tiling), for a total of 72 texture reads. Branches skip reads whose weight is
  zero. The variants use no test, some of the three tests, or all tests in three different orders. The chip is a GTX 980
  reduced to two SMs.
expected: >
  Heat maps show the branch and texture sample counts per pixel, with warning thresholds. The branch order affects the
  cycle count, and the most selective test should come first.

scenes: scenes/splat-terrain.yaml
set: {gpcs: 1, sms: 2}
options: [--heat-map, samples=9, --heat-map, branches=32, --heat-map, divergence=8]
grid:
  tests:
    cases:
      none: {scene.culled: 0}
      layer: {scene.culled: 1}
      layer, plane: {scene.culled: 2}
      layer, plane, copy: {scene.culled: 3}
      plane, layer, copy: {scene.order: "PLANE, LAYER, COPY"}
      copy, plane, layer: {scene.order: "COPY, PLANE, LAYER"}
frames: 2

columns:
  relative_cycles: cycles / cycles[tests == 'layer, plane, copy']
  samples_per_pixel: heat('samples', 'total') / fragment_invocations
  branches_per_pixel: heat('branches', 'total') / fragment_invocations
  reads_per_warp: count('core.texture_instructions') / count('core.pixel_warps_launched')
  instructions_per_warp: warp_instructions / count('core.pixel_warps_launched')
plots:
  - {x: tests, y: cycles, kind: bars}
pictures:
  - {file: frame.png, caption: Rendered terrain, where: "tests == 'layer, plane, copy'"}
  - {file: heat-samples.png, caption: Samples with the layer test, where: tests == 'layer'}
  - {file: heat-samples.png, caption: Samples with all three tests, where: "tests == 'layer, plane, copy'"}
  - {file: heat-branches.png, caption: Branches with the layer test first, where: "tests == 'layer, plane, copy'"}
  - {file: heat-branches.png, caption: Branches with the layer test last, where: "tests == 'copy, plane, layer'"}
  - {file: heat-divergence.png, caption: "Divergent branches", where: "tests == 'layer, plane, copy'"}

figures:
  - {what: Samples per pixel with all three tests, expected: Far fewer than 72, ours: samples_per_pixel, where: "tests == 'layer, plane, copy'"}
  - {what: Relative cycles with no test, expected: Several times higher, ours: relative_cycles, unit: x, where: tests == 'none'}
  - {what: Relative cycles with the layer test last, expected: Above 1x, ours: relative_cycles, unit: x, where: "tests == 'copy, plane, layer'"}
explanation: >
  A read executes only where all three weights are positive, so the order does not affect the sample count. It affects
  the number of tests executed: the layer test is the most selective, so it saves the most work as the outermost test. A
  warp executes every read that any of its pixels needs, so there are more reads per warp than per pixel.

checks:
  - that: The three tests eliminate most samples and leave the image unchanged
    holds: samples_per_pixel < 8 and cycles < 0.5 * first(cycles, tests) and picture == first(picture, tests)
    where: tests == 'layer, plane, copy'
  - that: "With the layer test last, the same samples need more branches and cycles"
    holds: >
      samples_per_pixel == samples_per_pixel[tests == 'layer, plane, copy']
      and branches_per_pixel > 1.3 * branches_per_pixel[tests == 'layer, plane, copy'] and relative_cycles > 1.05
    where: tests == 'copy, plane, layer'
small:
  set: {sms: 1, scene.size: 128}
  frames: 1
  where: tests == 'none' or tests == 'layer, plane, copy' or tests == 'copy, plane, layer'
# Remove all three tests.
mechanism_off: {scene.culled: 0}

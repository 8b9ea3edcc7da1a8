title: Z-occlusion culling
about: >
  A GeForce4 Ti 4600 renders one to four opaque textured layers in three orders. The depth test runs after shading (late
  Z, as on the reference article's conventional chip), before shading (early Z), or before shading with Z-cull, which
  rejects entire tiles without reading the depth buffer.
expected: >
  At best, traffic falls to one half at a depth complexity of 2 and to one quarter at 4. Back-to-front order saves
  nothing.

scenes: scenes/textured-layers.yaml
config: geforce4-ti4600
set: {scene.width: 512, scene.height: 384, scene.patches: 4, scene.blend: {src: one, dst: zero}, scene.clear: {depth: 1, stencil: 0}}
frames: 1
grid:
  order:
    cases:
      front to back: {scene.step: 0.2}
      random: {scene.step: 0, scene.shuffle: 0.9}
      back to front: {scene.step: -0.2}
  scene.instances: [16, 32, 48, 64]
  test:
    cases:
      late Z: {scene.late_z: 1, raster.z_cull: false}
      early Z: {raster.z_cull: false}
      Z-cull: {}

columns:
  layers: scene.instances / 16
  megabytes: (dram_bytes - count('dram.host_moved_bytes')) / 1e6
  relative_traffic: megabytes / first(megabytes, test)
  z_megabytes: count('dram.depth_moved_bytes') / 1e6
  culled_tiles: count('raster.z_culled_tiles')
plots:
  - {x: layers, y: megabytes, panels: order}

figures:
  - {what: "Two layers, front to back", expected: 0.5 of the late Z traffic at best, ours: relative_traffic, where: order == 'front to back' and layers == 2 and test == 'Z-cull'}
  - {what: "Four layers, front to back", expected: 0.25 at best, ours: relative_traffic, where: &four_layers order == 'front to back' and layers == 4 and test == 'Z-cull'}
  - {what: "Four layers, front to back, early Z only", expected: Not published, ours: relative_traffic, where: order == 'front to back' and layers == 4 and test == 'early Z'}
  - {what: "Four layers, random order", expected: Between 0.25 and 1, ours: relative_traffic, where: order == 'random' and layers == 4 and test == 'Z-cull'}
  - {what: Back to front, expected: "1", ours: relative_traffic, where: &back_to_front order == 'back to front' and test == 'Z-cull'}
explanation: >
  With Z-cull, an occluded layer generates almost no traffic. The article's ratios assume that with late Z an occluded
  layer costs as much as a visible one, but a pixel that fails the depth test writes neither colour nor Z. Most of the
  saving is texel traffic, which early Z also eliminates. Z-cull additionally saves the Z reads and the raster engine's
  time.

checks:
  - {that: Four layers front to back need 25% to 40% of the late Z traffic, holds: 0.25 <= relative_traffic < 0.4, where: *four_layers}
  - {that: Z-cull eliminates most of the Z traffic of early Z, holds: "z_megabytes < 0.5 * z_megabytes[test == 'early Z']", where: *four_layers}
  - {that: Back-to-front order saves no traffic, holds: "near(relative_traffic, 1, 0.05)", where: *back_to_front}
  - {that: The image is unchanged, holds: "picture == first(picture, test)"}
small:
  set: {scene.width: 192, scene.height: 128}
  grid: {scene.instances: [32, 64]}
  where: order == 'front to back' and (scene.instances == 64 or test != 'early Z') or scene.instances == 64 and test != 'early Z'
mechanism_off: {raster.z_cull: false}

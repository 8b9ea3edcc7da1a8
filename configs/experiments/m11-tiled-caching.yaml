title: Tiled caching
about: >
  A GTX 980 blends one to four full-screen textured layers, back to front, into colour and depth targets that are four
  times as large as its L2. It renders them in API order, or through Maxwell's binner, which replays the stored
  triangles one cache tile at a time. A layer has 32 triangles, or 73,728, which overflow the bins.
expected: >
  With tiled caching, the DRAM traffic of the targets does not grow with overdraw, as long as the triangles of all
  layers fit in a bin.

scenes: scenes/textured-layers.yaml
set: {scene.width: 1024, scene.height: 1024}
frames: 1
grid:
  geometry: {cases: {coarse: {scene.cells: 1}, fine: {scene.cells: 48}}}
  scene.instances: [16, 32, 64]
  order: {cases: {immediate: {}, tiled: {binner.enabled: true}}}

columns:
  layers: scene.instances / 16
  target_megabytes: (count('dram.color_moved_bytes') + count('dram.depth_moved_bytes')) / 1e6
  relative_traffic: target_megabytes / first(target_megabytes, order)
  speedup: first(cycles, order) / cycles
  full_flushes: count('binner.full_flushes')
plots:
  - {x: layers, y: target_megabytes, panels: geometry}

figures:
  - {what: "Four coarse layers, traffic", expected: At most 0.25 of the immediate traffic, ours: relative_traffic, where: &coarse geometry == 'coarse' and layers == 4 and order == 'tiled'}
  - {what: "Four coarse layers, speed-up", expected: Not published, ours: speedup, unit: x, where: *coarse}
  - {what: "Four fine layers, traffic", expected: Near 1, ours: relative_traffic, where: &fine geometry == 'fine' and layers == 4 and order == 'tiled'}
explanation: >
  A cache tile of colour and depth occupies a quarter of the L2, so every layer of a bin hits it there, and it is written
  to DRAM once. In API order, each layer evicts the previous one, and must read it back. When one layer fills several
  bins, a bin holds no overdraw, and the binner saves nothing.

checks:
  - {that: Four coarse layers need less than 30% of the immediate traffic, holds: relative_traffic < 0.3, where: *coarse}
  - {that: Layers that overflow the bins save less than 20%, holds: relative_traffic > 0.8, where: *fine}
  - {that: The image is unchanged, holds: "picture == first(picture, order)"}
small:
  set: {scene.width: 256, scene.height: 256, scene.texture: 32, gpcs: 1, rop.count: 1, memory.partitions: 1, memory.l2.size: 128 KiB, binner.triangles: 256}
  grid: {scene.instances: [64], geometry: {cases: {coarse: {scene.cells: 1}, fine: {scene.cells: 8}}}}
mechanism_off: {binner.enabled: false}

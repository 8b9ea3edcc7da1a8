title: Lossless Z compression versus triangle size
about: >
  A GeForce4 Ti 4600 renders three grids with random vertex depths into its depth buffer, with and without Z
  compression.
expected: Compression reduces Z traffic by up to 4x and leaves the depth buffer unchanged.

scenes: scenes/creases.yaml
config: geforce4-ti4600
frames: 1
grid:
  scene.cells: {from: 1, to: 256, factor: 2}
  compression: {cases: {raw: {memory.l2.depth_compression: false}, compressed: {}}}

columns:
  triangle_pixels: (1.03 * 512 / scene.cells)**2 / 2
  z_bytes: count('dram.depth_moved_bytes')
  ratio: first(z_bytes, compression) / z_bytes
plots:
  - {x: triangle_pixels, y: ratio, log: x, where: compression == 'compressed'}
pictures:
  - {file: frame.png, caption: Depth buffer bits without compression, where: scene.cells == 8 and compression == 'raw'}
  - {file: frame.png, caption: Depth buffer bits with compression, where: scene.cells == 8 and compression == 'compressed'}

figures:
  - {what: Largest triangles, expected: Up to 4x, ours: ratio, unit: x, where: scene.cells == 1 and compression == 'compressed'}
  - {what: 2000-pixel triangles, expected: Below 4x, ours: ratio, unit: x, where: scene.cells == 8 and compression == 'compressed'}
explanation: >
  An 8x8 tile inside one triangle is planar and compresses by 4:1. A tile that contains a triangle edge needs more bits
  for each sample's offset from the plane, or does not compress at all. With smaller triangles, more tiles contain an
  edge.

checks:
  - {that: "Large triangles compress by nearly 4:1", holds: 3.5 < ratio <= 4, where: scene.cells == 1 and compression == 'compressed'}
  - {that: Smaller triangles have a lower compression ratio, holds: "ratio < 0.9 * first(ratio, scene.cells)", where: scene.cells > 4 and compression == 'compressed'}
  - {that: The depth buffer is unchanged, holds: "picture == first(picture, compression)"}
small:
  set: {scene.size: 256}
  grid: {scene.cells: [1, 8]}
mechanism_off: {memory.l2.depth_compression: false}

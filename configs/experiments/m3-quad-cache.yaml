title: The four caches of the Quad Cache
about: >
  The frame of M1, built from instances of a small mesh, is rendered with the primitive, vertex, texture and pixel
  caches disabled one at a time.
expected: >
  Each cache reduces traffic or work. Texel traffic falls to about 8 bytes per shaded sample, which reduces the 315 MB
  of M1 to 157 MB.

scenes: scenes/textured-layers.yaml
config: geforce4-ti4600
set:
  memory.l2.depth_compression: false
  raster.z_cull: false
  rop.fast_depth_clear: false
  scene.samples: 2
  scene.cells: 8
  scene.patches: 8
  scene.instances: 160
frames: 1
grid:
  disabled_cache:
    cases:
      none: {}
      primitive: {distributor.cache.enabled: false}
      vertex: {polymorph.vertex_cache.enabled: false}
      texture: {texture.cache.enabled: false}
      pixel: {rop.cache.enabled: false}
      none at 1280x1024: {scene.width: 1280, scene.height: 1024}

columns:
  indices: count('dram.index_moved_bytes') / samples_passed
  vertices: count('dram.vertex_moved_bytes') / samples_passed
  texels: count('dram.texture_moved_bytes') / samples_passed
  color_and_z: (count('dram.color_moved_bytes') + count('dram.depth_moved_bytes') - 4 * count('rop.cleared')) / samples_passed
  megabytes: (color_and_z + texels) * samples_passed / 1e6
  slowdown: cycles / samples_passed / first(cycles / samples_passed, disabled_cache)
plots:
  - {x: disabled_cache, y: [color_and_z, texels, vertices, indices], kind: stack, unit: bytes per sample}
  - {x: disabled_cache, y: slowdown, kind: bars}

figures:
  - {what: Index bytes without the primitive cache, expected: Above 1x, ours: "indices / first(indices, disabled_cache)", unit: x, where: disabled_cache == 'primitive'}
  - {what: Vertex bytes without the vertex cache, expected: Above 1x, ours: "vertices / first(vertices, disabled_cache)", unit: x, where: disabled_cache == 'vertex'}
  - {what: Texel bytes without the texture cache, expected: Above 1x, ours: "texels / first(texels, disabled_cache)", unit: x, where: disabled_cache == 'texture'}
  - {what: Frame time without the pixel cache, expected: Above 1x, ours: slowdown, unit: x, where: disabled_cache == 'pixel'}
  - {what: Texel traffic with the texture cache, expected: About 8 B per sample, ours: texels, unit: B, where: disabled_cache == 'none at 1280x1024'}
  - {what: Traffic of the M1 frame, expected: 157 MB, ours: megabytes, unit: MB, where: disabled_cache == 'none at 1280x1024'}
explanation: >
  The mesh fits in the primitive and vertex caches, so it is read once for all instances. With the texture cache, each
  visible texel is read about once, so the texel traffic depends on the scene. At 1.25 texels per pixel along each axis
  the minimum is 7.8 bytes per sample, and mip selection can give any density from 1 to 2. The pixel cache coalesces
  partial tile accesses from different triangles into full lines, each of which needs only one DRAM row access.

checks:
  - {that: The primitive cache reduces index traffic, holds: "indices > 2 * first(indices, disabled_cache)", where: disabled_cache == 'primitive'}
  - {that: The vertex cache reduces vertex traffic, holds: "vertices > 2 * first(vertices, disabled_cache)", where: disabled_cache == 'vertex'}
  - {that: The texture cache reduces texel traffic, holds: "texels > 2 * first(texels, disabled_cache)", where: disabled_cache == 'texture'}
  - {that: The pixel cache reduces the frame time, holds: slowdown > 1.1, where: disabled_cache == 'pixel'}
  - {that: The image is unchanged, holds: "picture == first(picture, disabled_cache)", where: disabled_cache != 'none at 1280x1024'}
small:
  set: {scene.width: 96, scene.height: 64, scene.patches: 2, scene.instances: 10, distributor.prefetch: 2}
  grid:
    disabled_cache:
      cases:
        none: {}
        primitive: {distributor.cache.enabled: false}
        vertex: {polymorph.vertex_cache.enabled: false}
        texture: {texture.cache.enabled: false}
        pixel: {rop.cache.enabled: false}
        none at 1280x1024: {}
mechanism_off: {distributor.cache.enabled: false, polymorph.vertex_cache.enabled: false, rop.cache.enabled: false}

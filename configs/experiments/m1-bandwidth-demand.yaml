title: Memory bandwidth demand of a frame
about: >
  A GeForce4 Ti 4600 with Z compression, Z-cull and fast Z clear disabled renders a depth complexity of 2.5. Each sample
  is shaded separately with two trilinear texture reads, and its colour and Z are read and written.
expected: >
  Each sample needs 16 bytes of colour and Z traffic, and 64 bytes of texels without a cache. With half of that texel
  traffic, 1280x1024 at 2 samples needs 315 MB per frame (18.9 GB/s at 60 Hz), and 1600x1200 at 4 samples needs 921 MB
  (55.3 GB/s). The peak DRAM bandwidth is 10.3 GB/s.

scenes: scenes/textured-layers.yaml
config: geforce4-ti4600
set: {memory.l2.depth_compression: false, raster.z_cull: false, rop.fast_depth_clear: false}
frames: 1
grid:
  mode:
    cases:
      no cache: {scene.width: 320, scene.height: 256, scene.samples: 2, texture.cache.enabled: false}
      1280x1024x2: {scene.width: 1280, scene.height: 1024, scene.samples: 2}
      1600x1200x4: {scene.width: 1600, scene.height: 1200, scene.samples: 4}

columns:
  color_and_z: (count('dram.color_moved_bytes') + count('dram.depth_moved_bytes') - 4 * count('rop.cleared')) / samples_passed
  texels: count('clients.texture.useful_read_bytes') / samples_passed
  megabytes: (color_and_z + texels[mode == 'no cache'] / 2) * samples_passed / 1e6
  bandwidth_at_60_hz: megabytes * 60 / 1000
  sustained_bandwidth: dram_bytes / microseconds / 1000
  frame_rate: 1e6 / microseconds
plots:
  - {x: mode, y: [color_and_z, texels], kind: stack, unit: bytes per sample}

figures:
  - {what: Colour and Z traffic, expected: 16 B per sample, ours: color_and_z, unit: B}
  - {what: Texel traffic without a cache, expected: 64 B per sample, ours: texels, unit: B, where: mode == 'no cache'}
  - {what: 1280x1024 at 2 samples, expected: 315 MB, ours: megabytes, unit: MB, where: mode == '1280x1024x2'}
  - {what: 1280x1024 at 2 samples and 60 Hz, expected: 18.9 GB/s, ours: bandwidth_at_60_hz, unit: GB/s, where: mode == '1280x1024x2'}
  - {what: 1600x1200 at 4 samples, expected: 921 MB, ours: megabytes, unit: MB, where: mode == '1600x1200x4'}
  - {what: 1600x1200 at 4 samples and 60 Hz, expected: 55.3 GB/s, ours: bandwidth_at_60_hz, unit: GB/s, where: mode == '1600x1200x4'}
  - {what: Sustained DRAM bandwidth, expected: 10.3 GB/s peak, ours: sustained_bandwidth, unit: GB/s, where: mode != 'no cache'}
explanation: >
  Colour and Z traffic is measured on the DRAM bus and excludes the clear, as in the reference article. Texel traffic is
  the number of bytes that the texture unit requests. As in the article, the total per frame includes half of the
  uncached texel traffic; that traffic per sample is independent of the resolution, so it is measured on a small render
  target. The two large frames run with the texture cache enabled, and M3 shows the resulting texel traffic.

checks:
  - {that: Each sample transfers 16 bytes of colour and Z, holds: "near(color_and_z, 16, 0.05)"}
  - {that: Two trilinear reads request 64 bytes, holds: "near(texels, 64, 0.05)", where: mode == 'no cache'}
  - {that: Sustained DRAM bandwidth does not exceed the peak, holds: sustained_bandwidth < 10.4}
small:
  grid:
    mode:
      cases:
        no cache: {scene.width: 128, scene.height: 96, scene.patches: 2, scene.instances: 10, scene.samples: 2, texture.cache.enabled: false}
        1280x1024x2: {scene.width: 96, scene.height: 64, scene.samples: 2}
        1600x1200x4: {scene.width: 96, scene.height: 64, scene.samples: 4}
# The expected demand applies only without compression and caching, so enable both.
mechanism_off: {memory.l2.depth_compression: true, texture.cache.enabled: true}

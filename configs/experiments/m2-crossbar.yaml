title: Four narrow memory controllers versus one wide controller
about: >
  Scattered triangles are rendered with the pixel cache disabled. A 128-bit DDR interface with a burst length of 2 is
  divided among one, two or four controllers, which gives an access granularity of 32, 16 or 8 bytes.
expected: >
  With two-pixel triangles, 25%, about 50% and nearly 100% of the transferred bytes are useful. Large triangles waste no
  bandwidth.

scenes: scenes/scattered-triangles.yaml
config: geforce4-ti4600
set: {rop.cache.enabled: false, memory.l2.depth_compression: false}
frames: 1
grid:
  size:
    cases:
      two pixels: {scene.count: 20000}
      two pixels unaligned: {scene.count: 20000, scene.align: 1}
      large: {scene.count: 40, scene.size: 128}
  controllers:
    cases:
      1 x 128: {memory.partitions: 1, dram.bus_bits: 128, dram.row_bytes: 4 KiB}
      2 x 64: {memory.partitions: 2, dram.bus_bits: 64, dram.row_bytes: 2 KiB}
      4 x 32: {memory.partitions: 4}

columns:
  useful_percent: >
    100 * (count('dram.color_useful_bytes') + count('dram.depth_useful_bytes'))
    / (count('dram.color_moved_bytes') + count('dram.depth_moved_bytes'))
  speedup: first(cycles, controllers) / cycles
plots:
  - {x: controllers, y: useful_percent, kind: bars}
  - {x: controllers, y: speedup, kind: bars}

figures:
  - {what: "Useful bytes, one controller", expected: 25%, ours: useful_percent, unit: "%", where: size == 'two pixels' and controllers == '1 x 128'}
  - {what: "Useful bytes, two controllers", expected: About 50%, ours: useful_percent, unit: "%", where: size == 'two pixels' and controllers == '2 x 64'}
  - {what: "Useful bytes, four controllers", expected: Nearly 100%, ours: useful_percent, unit: "%", where: controllers == '4 x 32' and size == 'two pixels'}
  - {what: "Speedup of four controllers over one, unaligned triangles", expected: Up to 4x, ours: speedup, unit: x, where: controllers == '4 x 32' and size == 'two pixels unaligned'}
  - {what: "Useful bytes, four controllers, unaligned triangles", expected: Not published, ours: useful_percent, unit: "%", where: controllers == '4 x 32' and size == 'two pixels unaligned'}
  - {what: "Useful bytes, large triangles", expected: 100%, ours: useful_percent, unit: "%", where: size == 'large'}
explanation: >
  The triangle in the reference article covers one aligned pixel pair. Half of the unaligned triangles straddle two
  pairs, in which case even an 8-byte access is only 50% useful. The speedup is much smaller than the traffic reduction,
  because with this many triangles the vertex shader is the next bottleneck after memory.

checks:
  - that: The fraction of useful bytes is proportional to the controller count
    holds: near(useful_percent, 25 if controllers == '1 x 128' else 50 if controllers == '2 x 64' else 100, 0.05)
    where: size == 'two pixels'
  - {that: Large triangles use more than 90% of the bytes with any controller count, holds: useful_percent > 90, where: size == 'large'}
  - {that: The image is unchanged, holds: "picture == first(picture, controllers)"}
small:
  grid:
    size:
      cases: {two pixels: {scene.count: 1000}, two pixels unaligned: {scene.count: 1000, scene.align: 1}, large: {scene.count: 1, scene.size: 128}}
  where: controllers == '4 x 32' and size != 'large' or controllers != '4 x 32' and size == 'two pixels' or controllers == '1 x 128' and size == 'large'
mechanism_off: {memory.partitions: 1, dram.bus_bits: 128, dram.row_bytes: 4 KiB}

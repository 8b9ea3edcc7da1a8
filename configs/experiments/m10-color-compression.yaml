title: Colour compression
about: A GTX 980 fills a 1920x1080 render target with several types of content, with and without colour compression.
expected: Compression reduces the traffic of flat and multisampled surfaces and leaves the image unchanged.

scenes: scenes/surface.yaml
frames: 1
grid:
  surface:
    cases:
      flat: {}
      gradient: {scene.color: "vec3(st, 0.5)"}
      grain: {scene.color: "vec3(st, 0.5) + random / 40"}
      noise: {scene.color: random}
      noise at 4 samples: {scene.color: random, scene.samples: 4}
  compression: {cases: {raw: {memory.l2.color_compression: false}, compressed: {}}}

columns:
  megabytes: count('dram.color_moved_bytes') / 1e6
  ratio: first(megabytes, compression) / megabytes
  speedup: first(cycles, compression) / cycles
plots:
  - {x: surface, y: megabytes, kind: bars}

figures:
  - {what: Flat colour, expected: Up to 8x, ours: ratio, unit: x, where: &flat surface == 'flat' and compression == 'compressed'}
  - {what: Four equal samples per pixel, expected: 4x, ours: ratio, unit: x, where: &samples surface == 'noise at 4 samples' and compression == 'compressed'}
  - {what: Low-amplitude noise (grain), expected: 2x with delta encoding, ours: ratio, unit: x, where: &grain surface == 'grain' and compression == 'compressed'}
  - {what: Full-range noise, expected: No reduction, ours: ratio, unit: x, where: &noise surface == 'noise' and compression == 'compressed'}
explanation: >
  The compressor operates on the actual data of each line that the L2 writes back. It stores either one colour per run
  of 8, 4 or 2 equal elements, or small deltas from a base value. The samples of a pixel are equal unless a triangle
  edge crosses the pixel.

checks:
  - {that: "A flat surface compresses by nearly 8:1", holds: ratio > 7, where: *flat}
  - {that: "Equal samples compress by nearly 4:1", holds: ratio > 3.5, where: *samples}
  - {that: "Grain compresses by nearly 2:1", holds: ratio > 1.8, where: *grain}
  - {that: Noise does not compress, holds: "near(ratio, 1, 0.01)", where: *noise}
  - {that: The image is unchanged, holds: "picture == first(picture, compression)"}
small:
  set: {scene.width: 256, scene.height: 256, memory.partitions: 1, memory.l2.size: 32 KiB, gpcs: 1, rop.count: 1}
  where: surface != 'gradient'
mechanism_off: {memory.l2.color_compression: false}

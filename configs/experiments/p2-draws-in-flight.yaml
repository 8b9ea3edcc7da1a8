title: Draws in flight
about: >
  Twelve translucent spheres are rendered with one draw each, on 2 GPCs with 2 SMs each. The front end allows 1 to 16
  draws in flight. The timelines are generated from the waveforms and colour each busy unit by its current draw.
expected: >
  Several draws are in flight concurrently, vertex and pixel warps share an SM, and the image still reflects API order.

scenes: scenes/overlapping-draws.yaml
set: {gpcs: 2, sms: 2, rop.count: 2, memory.partitions: 2}
options: [--vcd]
frames: 1
grid:
  front_end.contexts: [1, 2, 4, 16]

columns:
  in_flight: peak('draws_in_flight')
  shared_fraction: together('resident_vertex_warps', 'resident_pixel_warps')
  image_matches: picture == first(picture)
  speedup: first(cycles) / cycles
plots:
  - {x: front_end.contexts, y: cycles, log: x}
pictures:
  - {file: waves.vcd, caption: Up to 16 draws in flight, where: &max_contexts front_end.contexts == 16}
  - {file: waves.vcd, caption: One draw in flight, where: front_end.contexts == 1}

figures:
  - {what: Maximum number of draws in flight, expected: Several, ours: in_flight, where: *max_contexts}
  - {what: Fraction of SM time with both vertex and pixel warps resident, expected: Above 0, ours: 100 * shared_fraction, unit: "%", where: *max_contexts}
  - {what: The image matches that of serialized draws, expected: "true", ours: image_matches}
  - {what: Speedup from overlapping draws, expected: Above 1x, ours: speedup, unit: x, where: *max_contexts}
explanation: >
  With one context, the pipeline fills and drains for each draw. With more contexts, vertex shading of later draws
  overlaps pixel shading of earlier draws. The work crossbar collects batches in dispatch order, and pixel warps are
  reordered before the ROPs, so the blended result is bit-identical.

checks:
  - {that: Several draws are in flight, holds: in_flight >= 4, where: *max_contexts}
  - {that: Vertex and pixel warps share an SM, holds: shared_fraction > 0.1, where: *max_contexts}
  - {that: Overlapping draws reduces the frame time, holds: speedup > 1.3, where: *max_contexts}
  - {that: The image reflects API order, holds: image_matches}
small:
  set: {scene.size: 96, scene.balls: 6}
  grid: {front_end.contexts: [1, 16]}
mechanism_off: {front_end.contexts: 1}

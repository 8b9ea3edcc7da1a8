title: Scaling with the number of GPCs and SMs
about: >
  Four workloads run on a GTX 980 that is scaled from 1 GPC with 2 SMs to 4 GPCs with 4 SMs each. The ROPs and the
  memory system are not scaled.
expected: >
  Shader-bound work scales with the SM count. Raster-, ROP- and DRAM-bound work is limited by the throughput of that
  unit.

scenes: scenes/sheets.yaml
set: {scene.size: 512}
grid:
  work:
    cases:
      shader: {scene.rounds: 48}
      raster: {scene.layers: 8, raster.pixel_rate: 4}
      rop: {scene.layers: 4, scene.format: rgba32f, scene.blend: &add {src: one, dst: one}, memory.l2.size: 1 MiB, rop.count: 2}
      dram: {scene.layers: 4, scene.blend: *add, memory.partitions: 1, memory.l2.size: 32 KiB, rop.cache.size: 4 KiB}
  chip:
    cases:
      1 x 2: {gpcs: 1, sms: 2}
      1 x 4: {gpcs: 1, sms: 4}
      2 x 4: {gpcs: 2, sms: 4}
      4 x 4: {gpcs: 4, sms: 4}
frames: 2

columns:
  sm_count: gpcs * sms
  speedup: first(cycles, chip) / cycles
  sm_busy: busy('core')
  raster_busy: busy('raster')
  rop_busy: busy('gpu.rop')
  dram_busy: busy('dram')
plots:
  - {x: sm_count, y: speedup, log: x}

figures:
  - {what: Shader-bound, expected: 8x with 8 times the SMs, ours: speedup, unit: x, where: "work == 'shader' and sm_count == 16"}
  - {what: Raster-bound, expected: 4x with 4 times the raster engines, ours: speedup, unit: x, where: "work == 'raster' and sm_count == 16"}
  - {what: ROP-bound, expected: Saturates, ours: speedup, unit: x, where: "work == 'rop' and sm_count == 16"}
  - {what: DRAM-bound, expected: Saturates, ours: speedup, unit: x, where: "work == 'dram' and sm_count == 16"}
explanation: >
  Each GPC has one raster engine, so raster-bound work scales with the GPC count but not with the SMs per GPC. The ROPs
  and the DRAM are outside the GPCs and are not scaled. When either is saturated, additional SMs only add stall cycles.

checks:
  - that: Shader-bound work scales with the SM count
    holds: speedup > 0.7 * sm_count / 2
    where: work == 'shader'
  - that: Raster-bound work scales only with the GPC count
    holds: 0.7 * gpcs < speedup < 1.1 * gpcs
    where: work == 'raster'
  - that: ROP- and DRAM-bound work gains less than 15% from the last doubling
    holds: speedup < 1.15 * previous(speedup, chip)
    where: (work == 'rop' or work == 'dram') and sm_count == 16
small:
  set: {scene.size: 160}
  where: chip != '1 x 4'
# Use one screen tile for the entire render target, so that one SM shades all pixels.
mechanism_off: {screen.tile_size: 1024}

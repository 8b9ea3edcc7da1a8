title: Fast Z clear
about: >
  A GeForce4 Ti 4600 clears its 1600x1200 depth buffer, either by writing every sample or by marking tiles as cleared,
  and then renders textured layers with a depth complexity of 2.5.
expected: Fast Z clear saves 460 MB/s at 60 Hz and up to 10% of the frame time.

scenes: scenes/textured-layers.yaml
config: geforce4-ti4600
set: {scene.width: 1600, scene.height: 1200, scene.blend: {src: one, dst: zero}}
frames: 1
grid:
  z: {cases: {raw: {memory.l2.depth_compression: false}, compressed: {}}}
  clear: {cases: {written: {rop.fast_depth_clear: false}, fast: {}}}

columns:
  z_written: count('clients.depth.write_back_bytes') * 60 / 1e6
  z_read: count('clients.depth.fill_bytes') * 60 / 1e6
  writes_saved: first(z_written, clear) - z_written
  reads_saved: first(z_read, clear) - z_read
  percent_saved: 100 * (1 - cycles / first(cycles, clear))
plots:
  - {x: clear, y: [z_written, z_read], kind: stack, panels: z, unit: MB/s at 60 Hz}

figures:
  - {what: Write bandwidth saved, expected: 460 MB/s, ours: writes_saved, unit: MB/s, where: &raw z == 'raw' and clear == 'fast'}
  - {what: Read bandwidth saved, expected: Not published, ours: reads_saved, unit: MB/s, where: *raw}
  - {what: Frame time saved, expected: Up to 10%, ours: percent_saved, unit: "%", where: *raw}
  - {what: Frame time saved with Z compression enabled, expected: Not published, ours: percent_saved, unit: "%", where: z == 'compressed' and clear == 'fast'}
explanation: >
  The reference article counts only the writes of the clear. The first depth test on a tile that is marked as cleared
  also needs no read. Z compression reduces the traffic of a conventional clear by 4x, so fast clear then saves less.

checks:
  - {that: Fast clear eliminates all writes of the clear, holds: "near(writes_saved, scene.width * scene.height * 4 * 60 / 1e6, 0.05)", where: *raw}
  - {that: The frame time falls by 2% to 13%, holds: 2 < percent_saved < 13, where: *raw}
  - {that: The image is unchanged, holds: "picture == first(picture, clear)"}
small:
  set: {scene.width: 256, scene.height: 192, scene.texture: 128}
mechanism_off: {rop.fast_depth_clear: false}

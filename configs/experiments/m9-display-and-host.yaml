title: Display refresh, host traffic and 16-bit buffers
about: >
  A GeForce4 Ti 4600 renders blended layers at 1280x1024, limited by memory bandwidth. Concurrently, the display scans
  out the previous frame at 85 Hz, or the host uploads a texture over AGP. Colour and Z have 32 or 16 bits, and Z
  compression is disabled.
expected: >
  Scan-out and uploads both reduce the bandwidth available for rendering. 16-bit buffers halve the colour, Z and
  scan-out traffic.

scenes: scenes/textured-layers.yaml
config: geforce4-ti4600
frames: 2
set:
  memory.l2.depth_compression: false
  driver.queued_beforehand: true
  display.refresh_rate: 85
  scene.width: 1280
  scene.height: 1024
  scene.density: 0.25
  scene.spare: 1024
grid:
  bits: {cases: {32 bits: {}, 16 bits: {scene.color: rgb565, scene.depth: d16, scene.clear: {color: [0, 0, 0, 1], depth: 1}}}}
  other_traffic:
    cases:
      nothing: {}
      display: {display.enabled: true}
      host: {scene.first: [upload: {texture: spare, background: true}]}

columns:
  color_and_z: (count('dram.color_moved_bytes') + count('dram.depth_moved_bytes')) / 1e6
  texels: count('dram.texture_moved_bytes') / 1e6
  refresh: count('dram.display_moved_bytes') / 1e6
  agp: count('dram.host_moved_bytes') / 1e6
  refresh_bandwidth: refresh / microseconds * 1e6
  percent_slower: 100 * (cycles / first(cycles, other_traffic) - 1)
  underruns: count('display.underruns')
plots:
  - {x: other_traffic, y: [color_and_z, texels, refresh, agp], kind: stack, panels: bits, unit: MB per frame}
  - {x: other_traffic, y: percent_slower, kind: bars}

figures:
  - {what: Scan-out bandwidth at 32 bits, expected: 446 MB/s, ours: refresh_bandwidth, unit: MB/s, where: &display bits == '32 bits' and other_traffic == 'display'}
  - {what: Scan-out bandwidth at 16 bits, expected: 223 MB/s, ours: refresh_bandwidth, unit: MB/s, where: &display_16_bit bits == '16 bits' and other_traffic == 'display'}
  - {what: Frame time increase with scan-out, expected: Above 0, ours: percent_slower, unit: "%", where: *display}
  - {what: Frame time increase with the upload, expected: Above 0, ours: percent_slower, unit: "%", where: &host bits == '32 bits' and other_traffic == 'host'}
  - {what: Relative colour and Z traffic at 16 bits, expected: 0.5x, ours: "color_and_z / first(color_and_z, bits)", unit: x, where: *display_16_bit}
explanation: >
  Scan-out and uploads share the crossbar and the DRAM with rendering, so the time of a memory-bound frame grows
  approximately by their fraction of the traffic. The display does not read during blanking, so its bandwidth over a
  frame that is shorter than one refresh period is slightly above the mean.

checks:
  - {that: Scan-out slows rendering, holds: percent_slower > 2, where: *display}
  - {that: The upload slows rendering, holds: percent_slower > 2, where: *host}
  - {that: The upload overlaps rendering, holds: percent_slower < 30, where: *host}
  - {that: 16-bit buffers halve the colour and Z traffic, holds: "near(color_and_z / first(color_and_z, bits), 0.5, 0.1)", where: *display_16_bit}
  - {that: 16-bit buffers halve the scan-out bandwidth, holds: "near(refresh_bandwidth / first(refresh_bandwidth, bits), 0.5, 0.1)", where: *display_16_bit}
  - {that: The display has no underruns, holds: underruns == 0}
small:
  set: {scene.width: 160, scene.height: 128, scene.spare: 128, scene.texture: 64, display.refresh_rate: 5440}
  where: bits == '32 bits' or other_traffic != 'host'
mechanism_off: {display.enabled: false}

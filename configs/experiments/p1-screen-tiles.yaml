title: Distribution of pixels across GPCs and SMs
about: A GTX 980 renders one large triangle with an expensive pixel shader, at several screen tile sizes.
expected: Screen tiles are interleaved across the GPCs and SMs, so many of them shade one large triangle.

scenes: scenes/large-triangle.yaml
frames: 2
options: [--color-by, "gpc,sm,warp"]
grid:
  screen.tile_size: [8, 16, 32, 64, 128]

columns:
  gpcs_used: units('pre_rop.fragment_invocations')
  sms_used: units('core.pixel_warps_launched')
  warps: count('core.pixel_warps_launched')
  load_imbalance: most('core.pixel_warps_launched') * gpcs * sms / warps
plots:
  - {x: screen.tile_size, y: cycles, log: x}
pictures:
  - {file: by-gpc.png, caption: By GPC, where: &default_tile_size screen.tile_size == 16}
  - {file: by-sm.png, caption: By SM, where: *default_tile_size}
  - {file: by-warp.png, caption: By warp, where: *default_tile_size}

figures:
  - {what: GPCs that shade the triangle, expected: All 4, ours: gpcs_used, where: *default_tile_size}
  - {what: SMs that shade the triangle, expected: All 16, ours: sms_used, where: *default_tile_size}
  - {what: Warp count of the busiest SM relative to the mean, expected: Near 1, ours: load_imbalance, unit: x, where: *default_tile_size}
explanation: >
  The work crossbar sends the triangle to every GPC that owns a tile it overlaps, and each raster engine traverses only
  its own tiles. Each tile belongs to one SM, which packs eight quads into a warp. With large tiles, there are too few
  tiles to balance the load, and the busiest SM determines the frame time.

checks:
  - {that: The triangle reaches every GPC and SM, holds: gpcs_used == 4 and sms_used == 16, where: *default_tile_size}
  - {that: The load is balanced across the SMs, holds: load_imbalance < 1.5, where: *default_tile_size}
  - {that: Large tiles increase the frame time, holds: "last(cycles) > 1.5 * first(cycles)"}
small:
  grid: {screen.tile_size: [16, 128]}
# Use one screen tile for the entire render target.
mechanism_off: {screen.tile_size: 1024}

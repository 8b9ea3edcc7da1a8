# Renders `layers` full-screen layers, each a grid of `cells` x `cells` triangle pairs.
variables: {size: 256, cells: 1, layers: 1, rounds: 0, format: rgba8, blend: {src: one, dst: zero}}
target: {width: $size, height: $size, color: $format, depth: none}
meshes:
  sheet: {grid: [$cells, $cells]}
programs:
  arithmetic: {vertex: sheet.vert, fragment: arithmetic.frag, defines: {ROUNDS: $rounds}}
uniforms: {k: [0.999, 0.0005]}
commands:
  - draw: {program: arithmetic, mesh: sheet, instances: $layers, blend: $blend}

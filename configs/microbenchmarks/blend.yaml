# Measures the blend rate with layers that sample one small texture. Each pixel is read from memory and written back.
target: {width: 480, height: 256, depth: none}
meshes: {sheet: {grid: [1, 1]}}
textures: {map: {noise: {cells: 4}, width: 32, height: 32, filter: bilinear}}
programs:
  copy: {vertex: sheet.vert, fragment: copy.frag}
commands:
  - draw: {program: copy, mesh: sheet, instances: 4, textures: {map: map}, blend: {src: src_alpha, dst: one_minus_src_alpha}}

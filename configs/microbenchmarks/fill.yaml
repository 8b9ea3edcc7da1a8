# Measures the fill rate with single-colour layers, without depth test or blending. The 480 screen tiles divide evenly
# among 15 or 16 SMs.
target: {width: 480, height: 256, depth: none}
meshes: {sheet: {grid: [1, 1]}}
programs: {flat: {vertex: sheet.vert, fragment: flat.frag}}
commands:
  - draw: {program: flat, mesh: sheet, instances: 32}

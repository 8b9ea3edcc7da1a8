# Measures the triangle rate with a mesh of half-pixel triangles. All are set up, but all fail the depth test, so no
# pixel is shaded.
target: {width: 128, height: 128}
meshes: {mesh: {grid: [128, 128], index_size: 16}}
programs: {flat: {vertex: sheet.vert, fragment: flat.frag}}
commands:
  - clear: {depth: 0}
  - draw: {program: flat, mesh: mesh, instances: 8, depth: {test: less}}

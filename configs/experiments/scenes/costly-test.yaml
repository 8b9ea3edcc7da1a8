# Evaluates a cheap condition, which is true for the fraction `share` of the render target, and then an expensive
# condition.
variables: {size: 256, share: 0.5, shader: costly-test.hlsl, nested: 0}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
programs:
  test: {vertex: sheet.vert, fragment: $shader, defines: {NESTED: $nested}}
commands:
  - draw: {program: test, mesh: sheet, uniforms: {share: $share}}

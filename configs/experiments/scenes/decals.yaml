# Renders discs that cover one fifth of the render target. Inside the discs, a branch executes four texture reads.
variables: {size: 256, read: implicit, hint: ""}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
textures:
  marble: {noise: {seed: 3, cells: 8, octaves: 4, gain: 0.8}, width: 64, height: 64}
programs:
  decals:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      #extension GL_EXT_control_flow_attributes : require
      #define implicit(uv) texture(marble, uv)
      #define gradients(uv) textureGrad(marble, uv, dx, dy)
      #define level(uv) textureLod(marble, uv, 0.0)
      uniform sampler2D marble;
      in vec2 st;
      out vec4 color;
      void main() {
          vec2 dx = dFdx(st), dy = dFdy(st);
          color = vec4(0.1, 0.12, 0.2, 1.0);
          $hint if (length(fract(2.0 * st) - 0.5) < 0.25) {
              vec4 sum = vec4(0.0);
              for (int i = 1; i <= 4; ++i) sum += $read(st + 0.23 * float(i));
              color.rgb = abs(sum.rgb - 2.0) * 2.0 + 0.1;
          }
      }
commands:
  - draw: {program: decals, mesh: sheet, textures: {marble: marble}}

# Renders a mesh with one texel per pixel. The variables select the formats of the attribute, the varyings, the texture
# and the render target.
variables: {size: 256, attribute: float32, varying: highp, image: rgba32f, precision: highp}
target: {width: $size, height: $size, color: $image, depth: none}
meshes:
  sheet: {grid: [64, 64], attributes: {uv: {format: $attribute}}}
textures:
  map: {noise: {seed: 1, cells: 8, octaves: 3}, width: $size, height: $size, format: $image, filter: nearest}
programs:
  plain:
    vertex: |
      #version 310 es
      in vec2 uv;
      out $varying vec4 tint;
      void main() {
          tint = vec4(uv, 1.0 - uv);
          gl_Position = vec4(2.0 * uv - 1.0, 0, 1);
      }
    fragment: |
      #version 310 es
      precision $precision float;
      uniform sampler2D map;
      in $varying vec4 tint;
      out vec4 color;
      void main() {
          vec4 texel = texelFetch(map, ivec2(gl_FragCoord.xy), 0), tint_factor = tint;
          color = texel * tint_factor + texel;
      }
commands:
  - draw: {program: plain, mesh: sheet, textures: {map: map}}

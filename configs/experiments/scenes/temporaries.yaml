# Keeps `vectors` four-component temporaries live across a chain of six dependent texture reads.
variables: {size: 192, vectors: 16, precision: highp}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
textures:
  map: {noise: {seed: 1, cells: 4, octaves: 1}, width: 32, height: 32, filter: bilinear}
programs:
  chain:
    vertex: sheet.vert
    fragment: |
      #version 310 es
      precision $precision float;
      uniform sampler2D map;
      uniform int reads;
      in vec2 st;
      out vec4 color;
      void main() {
          vec4 live_values[$vectors], texel = vec4(st, st);
          for (int i = 0; i < $vectors; ++i) live_values[i] = max(texel, float(i) / float($vectors));
          for (int n = 0; n < reads; ++n) {
              texel = textureLod(map, texel.xy, 0.0);
              for (int i = 0; i < $vectors; ++i) live_values[i] = live_values[i] * texel + 0.1;
          }
          color = vec4(0);
          for (int i = 0; i < $vectors; ++i) color += live_values[i] * (2.0 / float($vectors));
      }
commands:
  - draw: {program: chain, mesh: sheet, uniforms: {reads: 6}, textures: {map: map}}

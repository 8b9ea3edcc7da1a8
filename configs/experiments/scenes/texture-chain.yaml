# Executes a chain of dependent texture reads while `values` scalars stay live in registers.
variables: {size: 128, values: 16, reads: 128}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
textures:
  map: {noise: {seed: 1, cells: 4}, width: 64, height: 64, filter: bilinear}
programs:
  chain:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform sampler2D map;
      uniform int reads;
      in vec2 st;
      out vec4 color;
      void main() {
          float live_values[$values];
          live_values[0] = st.x;
          for (int i = 1; i < $values; ++i) live_values[i] = live_values[i - 1] * st.y + st.x;
          float texel = 0.0;
          for (int i = 0; i < reads; ++i) texel = textureLod(map, vec2(st.x + 0.01 * texel, st.y), 0.0).x;
          float sum = 0.0;
          for (int i = 0; i < $values; ++i) sum = sum * texel + live_values[i];
          color = vec4(0.2 * sum, texel, st);
      }
commands:
  - draw: {program: chain, mesh: sheet, uniforms: {reads: $reads}, textures: {map: map}}

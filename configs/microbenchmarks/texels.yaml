# Measures the texel rate with sixteen bilinear reads per pixel from a texture that fits in the texture cache.
target: {width: 480, height: 256, depth: none}
meshes: {sheet: {grid: [1, 1]}}
textures: {map: {noise: {cells: 4}, width: 32, height: 32, filter: bilinear}}
programs:
  sampler:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform sampler2D map;
      in vec2 st;
      out vec4 color;
      void main() {
          float sum = 0;
          for (int i = 0; i < 16; ++i) sum += texture(map, vec2(st.x + 0.06 * i, st.y)).r;
          color = vec4(sum / 16);
      }
commands:
  - draw: {program: sampler, mesh: sheet, instances: 3, textures: {map: map}}

# Measures load latency with one pixel that executes 4,096 dependent loads from an array in local memory (pointer
# chasing).
target: {width: 1, height: 1, depth: none}
meshes: {sheet: {grid: [1, 1]}}
programs:
  chase:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform int rounds;
      in vec2 st;
      out vec4 color;
      void main() {
          int next[32], index = int(st.x);
          for (int i = 0; i < 32; ++i) next[(i + index) & 31] = (i + 1) & 31;
          for (int i = 0; i < rounds; ++i)
              for (int j = 0; j < 64; ++j) index = next[index];
          color = vec4(index);
      }
commands:
  - draw: {program: chase, mesh: sheet, uniforms: {rounds: 64}}

# Measures arithmetic latency with one pixel that executes 32,768 dependent multiply-adds.
target: {width: 1, height: 1, depth: none}
meshes: {sheet: {grid: [1, 1]}}
programs:
  chain:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform float k;
      uniform int rounds;
      in vec2 st;
      out vec4 color;
      void main() {
          float value = st.x;
          for (int i = 0; i < rounds; ++i)
              for (int j = 0; j < 256; ++j) value = value * k + 0.004;
          color = vec4(value);
      }
commands:
  - draw: {program: chain, mesh: sheet, uniforms: {k: 0.99, rounds: 128}}

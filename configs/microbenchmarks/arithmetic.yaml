# Measures fp32 throughput with 1024 multiply-adds per pixel, in eight independent chains.
target: {width: 480, height: 256, depth: none}
meshes: {sheet: {grid: [1, 1]}}
programs:
  chains:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform float k;
      in vec2 st;
      out vec4 color;
      void main() {
          vec4 a = st.xyxy + vec4(0, 0, 0.1, 0.1), b = a + 0.2;
          for (int i = 0; i < 128; ++i) {
              a = a * k + 0.004;
              b = b * k + 0.004;
          }
          color = a * b;
      }
commands:
  - draw: {program: chains, mesh: sheet, uniforms: {k: 0.99}}

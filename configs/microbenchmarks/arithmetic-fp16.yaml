# Measures fp16 throughput with 1024 multiply-adds per pixel, in four independent chains of packed pairs.
target: {width: 480, height: 256, depth: none}
meshes: {sheet: {grid: [1, 1]}}
programs:
  chains:
    vertex: sheet.vert
    fragment: |
      #version 450 core
      #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
      uniform float k;
      in vec2 st;
      out vec4 color;
      void main() {
          float16_t h = float16_t(k);
          f16vec4 a = f16vec4(st, st + 0.1), b = a + 0.2hf;
          for (int i = 0; i < 128; ++i) {
              a = a * h + 0.004hf;
              b = b * h + 0.004hf;
          }
          color = vec4(a * b);
      }
commands:
  - draw: {program: chains, mesh: sheet, uniforms: {k: 0.99}}

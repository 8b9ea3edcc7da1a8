# Executes 256 fp16 multiply-adds per pixel, either on a swizzled vector or in a loop over scalars.
variables: {size: 256, work: on_a_vector, swizzle: xyzw, hint: loop, values: 1}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
programs:
  pairs:
    vertex: sheet.vert
    fragment: |
      #version 310 es
      #extension GL_EXT_control_flow_attributes : require
      precision mediump float;
      in vec2 st;
      out vec4 color;

      vec4 on_a_vector() {
          vec4 v = vec4(st, 1.0 - st);
          for (int i = 0; i < 64; ++i) v = v * v.$swizzle - 0.7;
          return v;
      }

      vec4 on_scalars() {
          float start[2] = float[](st.x, st.y), sum[2] = float[](0.0, 0.0);
          [[$hint]] for (int n = 0; n < 8; n += $values) {
              for (int j = 0; j < $values; ++j) {
                  float x = start[j] *= 0.9;
                  for (int i = 0; i < 32; ++i) x = x * x - 0.7;
                  sum[j] += x;
              }
          }
          return vec4(sum[0] + sum[1]);
      }

      void main() { color = -$work(); }
commands:
  - draw: {program: pairs, mesh: sheet}

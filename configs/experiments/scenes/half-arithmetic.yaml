# Executes 512 multiply-adds per pixel, alternating between the types `type` and `other`.
variables: {size: 256, type: vec4, other: $type, lanes: 4, precision: highp}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
programs:
  arithmetic:
    vertex: sheet.vert
    fragment: |
      #version 310 es
      #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
      #extension GL_EXT_control_flow_attributes : require
      precision $precision float;
      uniform float scale;
      in vec2 st;
      out vec4 color;
      void main() {
          $type v = $type(vec4(st, 1.0 - st)), k = $type(scale);
          [[unroll]] for (int i = 0; i < 256 / $lanes; ++i) {
              v = v * k + $type(0.0005);
              v = $type($other(v) * $other(scale) + $other(0.0005));
          }
          color = vec4(v);
      }
commands:
  - draw: {program: arithmetic, mesh: sheet, uniforms: {scale: 0.999}}

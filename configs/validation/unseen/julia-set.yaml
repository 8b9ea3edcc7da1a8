# The escape times of a Julia set.
buffers:
  counts: {type: uint32, count: 1048576}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 8, local_size_y = 8) in;
      layout(std430) writeonly buffer B { uint counts[]; };
      uniform vec2 c;
      void main() {
          vec2 z = vec2(gl_GlobalInvocationID.xy) / 340.0 - 1.5;
          uint count = 0u;
          for (; count < 200u && dot(z, z) < 4.0; ++count) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
          counts[gl_GlobalInvocationID.y * 1024u + gl_GlobalInvocationID.x] = count;
      }
commands:
- dispatch:
    program: main
    groups: [128, 128]
    buffers: {B: counts}
    uniforms:
      c: [-0.8, 0.156]
- barrier

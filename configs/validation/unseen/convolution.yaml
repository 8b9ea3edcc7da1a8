# A 7x7 convolution of 1024 x 1024 words, in shared tiles with a halo.
buffers:
  source: {type: float32, count: 1048576, fill: random, seed: 8}
  result: {type: float32, count: 1048576}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 16, local_size_y = 16) in;
      layout(std430) readonly buffer A { float a[]; };
      layout(std430) writeonly buffer B { float b[]; };
      uniform float weights[49];
      shared float tile[22 * 22];
      void main() {
          ivec2 origin = ivec2(gl_WorkGroupID.xy) * 16 - 3, lane = ivec2(gl_LocalInvocationID.xy);
          for (int i = int(gl_LocalInvocationIndex); i < 22 * 22; i += 256) {
              ivec2 p = clamp(origin + ivec2(i % 22, i / 22), 0, 1023);
              tile[i] = a[p.y * 1024 + p.x];
          }
          barrier();
          float sum = 0.0;
          for (int y = 0; y < 7; ++y)
              for (int x = 0; x < 7; ++x) sum += weights[y * 7 + x] * tile[(lane.y + y) * 22 + lane.x + x];
          b[gl_GlobalInvocationID.y * 1024u + gl_GlobalInvocationID.x] = sum;
      }
commands:
- dispatch:
    program: main
    groups: [64, 64]
    buffers: {A: source, B: result}
    uniforms:
      weights: [0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02,
        0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02,
        0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02]
- barrier

# The STREAM triad on three arrays of 40 MiB.
buffers:
  a: {type: float32, count: 10485760, fill: random, seed: 1}
  b: {type: float32, count: 10485760, fill: random, seed: 2}
  c: {type: float32, count: 10485760}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 512) in;
      layout(std430) readonly buffer A { vec2 a[]; };
      layout(std430) readonly buffer B { vec2 b[]; };
      layout(std430) writeonly buffer C { vec2 c[]; };
      uniform float scale;
      void main() {
          uint i = gl_GlobalInvocationID.x;
          c[i] = a[i] + scale * b[i];
      }
commands:
- dispatch:
    program: main
    groups: [10240]
    buffers: {A: a, B: b, C: c}
    uniforms: {scale: 3}
- barrier

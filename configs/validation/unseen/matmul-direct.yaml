# A 384 x 384 matrix product without shared memory.
buffers:
  left: {type: float32, count: 147456, fill: random, seed: 13}
  right: {type: float32, count: 147456, fill: random, seed: 14}
  product: {type: float32, count: 147456}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 32, local_size_y = 4) in;
      layout(std430) readonly buffer A { float a[]; };
      layout(std430) readonly buffer B { float b[]; };
      layout(std430) writeonly buffer C { float c[]; };
      uniform uint size;
      void main() {
          uvec2 p = gl_GlobalInvocationID.xy;
          float sum = 0.0;
          for (uint k = 0u; k < size; ++k) sum += a[p.y * size + k] * b[k * size + p.x];
          c[p.y * size + p.x] = sum;
      }
commands:
- dispatch:
    program: main
    groups: [12, 96]
    buffers: {A: left, B: right, C: product}
    uniforms: {size: 384}
- barrier

# Four Jacobi iterations on 128 x 128 x 64 cells.
buffers:
  even: {type: float32, count: 1048576, fill: random, seed: 12}
  odd: {type: float32, count: 1048576}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 32, local_size_y = 4, local_size_z = 2) in;
      layout(std430) readonly buffer A { float a[]; };
      layout(std430) writeonly buffer B { float b[]; };
      void main() {
          uvec3 p = gl_GlobalInvocationID;
          if (any(equal(p, uvec3(0u))) || any(equal(p, uvec3(127u, 127u, 63u)))) return;
          uint i = (p.z * 128u + p.y) * 128u + p.x;
          b[i] = 0.4 * a[i] + 0.1 * (a[i - 1u] + a[i + 1u] + a[i - 128u] + a[i + 128u] + a[i - 16384u] + a[i + 16384u]);
      }
commands:
- dispatch:
    program: main
    groups: [4, 32, 32]
    buffers: {A: even, B: odd}
- barrier
- dispatch:
    program: main
    groups: [4, 32, 32]
    buffers: {A: odd, B: even}
- barrier
- dispatch:
    program: main
    groups: [4, 32, 32]
    buffers: {A: even, B: odd}
- barrier
- dispatch:
    program: main
    groups: [4, 32, 32]
    buffers: {A: odd, B: even}
- barrier

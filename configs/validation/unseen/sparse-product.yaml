# A banded sparse matrix in ELLPACK format times a vector.
buffers:
  values: {type: float32, count: 1572864, fill: random, seed: 3}
  offsets: {type: uint32, count: 1572864, fill: random, seed: 4}
  x: {type: float32, count: 131072, fill: random, seed: 5}
  y: {type: float32, count: 131072}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 128) in;
      layout(std430) readonly buffer Values { float values[]; };
      layout(std430) readonly buffer Offsets { uint offsets[]; };
      layout(std430) readonly buffer X { float x[]; };
      layout(std430) writeonly buffer Y { float y[]; };
      uniform uint width;
      void main() {
          uint row = gl_GlobalInvocationID.x;
          float sum = 0.0;
          for (uint k = 0u; k < width; ++k) {
              uint entry = k * 131072u + row;
              sum += values[entry] * x[(row + (offsets[entry] & 4095u)) & 131071u];
          }
          y[row] = sum;
      }
commands:
- dispatch:
    program: main
    groups: [1024]
    buffers: {Values: values, Offsets: offsets, X: x, Y: y}
    uniforms: {width: 12}
- barrier

# Sorts each 512 keys in shared memory.
buffers:
  keys: {type: uint32, count: 1048576, fill: random, seed: 6}
  sorted: {type: uint32, count: 1048576}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 256) in;
      layout(std430) readonly buffer A { uint a[]; };
      layout(std430) writeonly buffer B { uint b[]; };
      shared uint keys[512];
      void main() {
          uint lane = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * 512u + lane;
          keys[lane] = a[base];
          keys[lane + 256u] = a[base + 256u];
          for (uint size = 2u; size <= 512u; size <<= 1)
              for (uint stride = size >> 1; stride > 0u; stride >>= 1) {
                  barrier();
                  uint low = 2u * lane - (lane & (stride - 1u));
                  uint first = keys[low], second = keys[low + stride];
                  if ((first > second) == ((low & size) == 0u)) {
                      keys[low] = second;
                      keys[low + stride] = first;
                  }
              }
          barrier();
          b[base] = keys[lane];
          b[base + 256u] = keys[lane + 256u];
      }
commands:
- dispatch:
    program: main
    groups: [2048]
    buffers: {A: keys, B: sorted}
- barrier

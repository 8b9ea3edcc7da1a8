# 262,144 binary searches in 8 MiB.
buffers:
  table: {type: uint32, count: 2097152, fill: index}
  queries: {type: uint32, count: 262144, fill: random, seed: 9}
  found: {type: uint32, count: 262144}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 256) in;
      layout(std430) readonly buffer Table { uint table[]; };
      layout(std430) readonly buffer Queries { uint queries[]; };
      layout(std430) writeonly buffer Found { uint found[]; };
      uniform uint count;
      void main() {
          uint key = queries[gl_GlobalInvocationID.x] % count, low = 0u, high = count;
          while (low < high) {
              uint middle = (low + high) >> 1;
              if (table[middle] < key) low = middle + 1u; else high = middle;
          }
          found[gl_GlobalInvocationID.x] = low;
      }
commands:
- dispatch:
    program: main
    groups: [1024]
    buffers: {Table: table, Queries: queries, Found: found}
    uniforms: {count: 2097152}
- barrier

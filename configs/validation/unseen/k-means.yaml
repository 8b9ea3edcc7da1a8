# Assigns 524,288 points to the nearest of 64 centroids, and counts each cluster.
buffers:
  points: {type: float32, count: 2097152, fill: random, seed: 10}
  centroids: {type: float32, count: 256, fill: random, seed: 11}
  labels: {type: uint32, count: 524288}
  sizes: {type: uint32, count: 64}
programs:
  main:
    compute: |
      #version 430 core
      layout(local_size_x = 256) in;
      layout(std430) readonly buffer Points { vec4 points[]; };
      layout(std430) readonly buffer Centroids { vec4 centroids[]; };
      layout(std430) writeonly buffer Labels { uint labels[]; };
      layout(std430) buffer Sizes { uint sizes[]; };
      uniform uint count;
      shared uint local_sizes[64];
      void main() {
          uint lane = gl_LocalInvocationID.x, nearest = 0u;
          if (lane < 64u) local_sizes[lane] = 0u;
          barrier();
          vec4 point = points[gl_GlobalInvocationID.x];
          float best = 1e9;
          for (uint i = 0u; i < count; ++i) {
              vec4 offset = point - centroids[i];
              float squared = dot(offset, offset);
              if (squared < best) { best = squared; nearest = i; }
          }
          labels[gl_GlobalInvocationID.x] = nearest;
          atomicAdd(local_sizes[nearest], 1u);
          barrier();
          if (lane < 64u) atomicAdd(sizes[lane], local_sizes[lane]);
      }
commands:
- dispatch:
    program: main
    groups: [2048]
    buffers: {Points: points, Centroids: centroids, Labels: labels, Sizes: sizes}
    uniforms: {count: 64}
- barrier

# Renders blended, depth-tested triangles at random positions whose x is a multiple of `align` pixels. With `size` 1,
# each triangle covers two horizontally adjacent pixels. There is no clear, so the triangles cause all memory traffic.
variables: {count: 20000, size: 1, align: 2}
target: {width: 1024, height: 1024}
meshes:
  triangle: {attributes: {position: [[0, 0.25], [2, 0.25], [1, 1.25]]}}
programs:
  scatter:
    vertex: |
      #version 330 core
      in vec2 position;
      void main() {
          uint random = uint(gl_InstanceID + 1) * 2654435761u;
          random = (random ^ random >> 15) * 2246822519u;
          vec2 origin = vec2((random >> 22) / uint($align) * uint($align), random >> 12 & 1023u);
          gl_Position = vec4((origin + position * $size) / 512 - 1, gl_InstanceID / 1e6, 1);
      }
    fragment: |
      #version 330 core
      out vec4 color;
      void main() { color = vec4(1, 0.5, 0.2, 1); }
commands:
  - draw:
      program: scatter
      mesh: triangle
      instances: $count
      depth: {test: not_equal}
      blend: {src: one, dst: one}

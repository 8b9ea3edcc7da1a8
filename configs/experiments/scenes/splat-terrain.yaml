# Renders a terrain with 8 layers, each projected along 3 axes and blended from 3 shifted copies, for 72 texture reads.
# `order` lists the three loops from outermost to innermost. The outermost `culled` loops skip zero-weight iterations.
variables: {size: 384, order: "LAYER, PLANE, COPY", culled: 3}
target: {width: $size, height: $size}
meshes:
  land: {grid: [48, 48]}
textures:
  layers: {noise: {seed: 2, cells: 8, octaves: 3, gain: 0.8}, width: 64, height: 64, layers: 8}
programs:
  land:
    vertex: |
      #version 330 core
      uniform mat4 camera;
      in vec2 position;
      out vec3 world, normal;
      float compute_height(vec2 p) {
          return 0.17 * sin(4.1 * p.x + 1.0) * sin(3.3 * p.y - 0.5) + 0.06 * sin(7.0 * p.x - 6.0 * p.y) + 0.1 * p.y;
      }
      void main() {
          float h = compute_height(position);
          world = vec3(position, h);
          normal = vec3(h - compute_height(position + vec2(0.01, 0)), h - compute_height(position + vec2(0, 0.01)), 0.01);
          gl_Position = camera * vec4(world, 1);
      }
    fragment: splat-terrain.frag
    defines: {ORDER: $order, CULLED: $culled}
commands:
  - clear: {color: [0.5, 0.6, 0.75, 1], depth: 1}
  - draw:
      program: land
      mesh: land
      textures: {layers: layers}
      depth: {test: less}
      cull: back
      uniforms:
        camera:
          transform:
            - look_at: {eye: [0, -1.5, 2], target: [0, -0.1, 0], up: [0, 0, 1]}
            - perspective: {fov: 34, aspect: 1, near: 1, far: 5}

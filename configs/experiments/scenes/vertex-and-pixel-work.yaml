# Executes `vertex_rounds` x 128 multiply-adds per vertex and `pixel_rounds` x 16 multiply-adds per pixel.
variables: {size: 256, cells: 32, vertex_rounds: 0, pixel_rounds: 0}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [$cells, $cells]}
programs:
  both:
    vertex: |
      #version 330 core
      uniform vec2 k;
      uniform int rounds;
      in vec3 position;
      in vec2 uv;
      out vec2 st;
      void main() {
          vec4 v = vec4(uv, 1.0 - uv);
          for (int i = 0; i < rounds; ++i)
              for (int j = 0; j < 32; ++j) v = v * k.x + k.y;
          st = v.xy * v.zw;
          gl_Position = vec4(position, 1);
      }
    fragment: arithmetic.frag
    defines: {ROUNDS: $pixel_rounds}
commands:
  - draw: {program: both, mesh: sheet, uniforms: {k: [0.999, 0.0005], rounds: $vertex_rounds}}

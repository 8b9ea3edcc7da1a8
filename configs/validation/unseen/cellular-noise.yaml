# Three octaves of Worley noise, from an integer hash.
target: {width: 320, height: 240}
meshes:
  sheet:
    grid: [1, 1]
programs:
  main:
    vertex: |
      #version 330 core
      in vec3 position;
      in vec2 uv;
      out vec2 st;
      void main() {
          st = uv;
          gl_Position = vec4(position.xy, 0.0, 1.0);
      }
    fragment: |
      #version 330 core
      in vec2 st;
      uniform int octaves;
      out vec4 color;
      vec2 jitter(ivec2 cell) {
          uvec2 h = uvec2(cell) * 1664525u + 1013904223u;
          h += h.yx * 1664525u;
          h ^= h >> 16;
          h += h.yx * 1664525u;
          return vec2(h >> 8) / 16777216.0;
      }
      void main() {
          float sum = 0.0, frequency = 6.0;
          for (int octave = 0; octave < octaves; ++octave, frequency *= 2.0) {
              vec2 p = st * frequency;
              float nearest = 2.0;
              for (int y = -1; y <= 1; ++y)
                  for (int x = -1; x <= 1; ++x)
                      nearest = min(nearest, distance(fract(p), vec2(x, y) + jitter(ivec2(p) + ivec2(x, y))));
              sum += nearest * 4.0 / frequency;
          }
          color = vec4(sum, sum * sum, 0.3, 1.0);
      }
commands:
- draw:
    program: main
    mesh: sheet
    uniforms: {octaves: 3}

# Each pixel steps through a height map until it finds the surface.
target: {width: 400, height: 300}
meshes:
  sheet:
    grid: [1, 1]
textures:
  bricks: {file: ../scenes/assets/bricks256.png}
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
      uniform sampler2D map;
      uniform float step_depth;
      out vec4 color;
      void main() {
          vec2 p = st * 1.5, direction = (st - vec2(0.5, -0.6)) * 0.1 * step_depth;
          float depth = 0.0;
          while (depth < 1.0 - textureLod(map, p, 0.0).r) {
              p += direction;
              depth += step_depth;
          }
          color = textureLod(map, p, 0.0) * (1.2 - depth);
      }
commands:
- draw:
    program: main
    mesh: sheet
    uniforms: {step_depth: 0.04}
    textures: {map: bricks}

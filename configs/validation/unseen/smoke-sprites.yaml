# 1,200 rotated, textured and blended sprites.
target: {width: 800, height: 600}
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
      out vec4 tint;
      void main() {
          vec4 random = fract(float(gl_InstanceID) * vec4(0.7548777, 0.5698403, 0.618034, 0.4142136));
          float c = cos(random.z * 6.28), s = sin(random.z * 6.28);
          st = uv;
          tint = vec4(random.wzx, 0.4);
          gl_Position = vec4(mat2(c, s, -s, c) * position.xy * (0.02 + 0.05 * random.w) + random.xy * 1.8 - 0.9, 0.0, 1.0);
      }
    fragment: |
      #version 330 core
      in vec2 st;
      in vec4 tint;
      uniform sampler2D map;
      out vec4 color;
      void main() {
          color = texture(map, st) * tint;
          color.a *= smoothstep(0.5, 0.2, distance(st, vec2(0.5)));
      }
commands:
- clear:
    color: [0.1, 0.1, 0.2, 1]
    depth: 1
    stencil: 0
- draw:
    program: main
    mesh: sheet
    instances: 1200
    textures: {map: bricks}
    blend: {src: src_alpha, dst: one_minus_src_alpha}

# 24 small lit knots, in front of a textured background that is drawn last.
target: {width: 960, height: 540}
meshes:
  sheet:
    grid: [1, 1]
  knot: {file: ../scenes/assets/knot.glb}
textures:
  bricks: {file: ../scenes/assets/bricks256.png}
  wall: {file: ../scenes/assets/bricks1024.png}
programs:
  lit:
    vertex: |
      #version 330 core
      in vec3 position, normal;
      in vec2 uv;
      uniform float size, radius, turn;
      out vec3 facing, world;
      out vec2 st;
      void main() {
          float angle = turn * float(gl_InstanceID), c = cos(angle), s = sin(angle);
          mat3 rotation = mat3(c, 0.0, s, 0.0, 1.0, 0.0, -s, 0.0, c);
          world = rotation * position * size + vec3(c, s, 0.0) * radius * sqrt(float(gl_InstanceID));
          facing = rotation * normal;
          st = uv;
          gl_Position = vec4(world.xy * 3.0, -world.z, 3.0 - world.z);
      }
    fragment: |
      #version 330 core
      in vec3 facing, world;
      in vec2 st;
      uniform sampler2D albedo;
      out vec4 color;
      void main() {
          vec3 n = normalize(facing), light = normalize(vec3(1.0, 2.0, 3.0) - world);
          float gloss = pow(max(dot(n, normalize(light + vec3(0.0, 0.0, 1.0))), 0.0), 32.0);
          color = vec4(texture(albedo, st).rgb * max(dot(n, light), 0.15) + gloss, 1.0);
      }
  sky:
    vertex: |
      #version 330 core
      in vec3 position;
      in vec2 uv;
      out vec2 st;
      void main() {
          st = uv;
          gl_Position = vec4(position.xy, 0.999, 1.0);
      }
    fragment: |
      #version 330 core
      in vec2 st;
      uniform sampler2D map;
      out vec4 color;
      void main() { color = mix(texture(map, st), vec4(0.4, 0.6, 0.9, 1.0), st.y); }
commands:
- clear:
    color: [0.1, 0.1, 0.2, 1]
    depth: 1
    stencil: 0
- draw:
    program: lit
    mesh: knot
    instances: 24
    uniforms: {size: 0.13, radius: 0.17, turn: 2.4}
    textures: {albedo: bricks}
    depth: {test: less}
    cull: back
- draw:
    program: sky
    mesh: sheet
    textures: {map: wall}
    depth: {test: less, write: false}

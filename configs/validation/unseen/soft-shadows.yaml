# A shadow map of four knots, filtered with 16 taps on a floor.
target: {width: 640, height: 480}
meshes:
  sheet:
    grid: [1, 1]
  knot: {file: ../scenes/assets/knot.glb}
textures:
  bricks: {file: ../scenes/assets/bricks256.png}
images:
  shadow: {width: 768, height: 768, format: d32f}
programs:
  caster:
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
      void main() {}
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
  floor:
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
      uniform sampler2DShadow shadow;
      uniform sampler2D albedo;
      out vec4 color;
      void main() {
          float light = 0.0;
          for (int y = 0; y < 4; ++y)
              for (int x = 0; x < 4; ++x) light += texture(shadow, vec3(st + vec2(x, y) * 0.004 + 0.02, 0.9));
          color = texture(albedo, st * 3.0) * (0.3 + light * 0.04);
      }
commands:
- pass: {depth: shadow}
- clear: {depth: 1}
- draw:
    program: caster
    mesh: knot
    instances: 4
    uniforms: {size: 0.3, radius: 0.35, turn: 2.4}
    depth: {test: less}
    cull: back
- {pass: target}
- clear:
    color: [0.1, 0.1, 0.2, 1]
    depth: 1
    stencil: 0
- draw:
    program: floor
    mesh: sheet
    textures: {shadow: shadow, albedo: bricks}
- draw:
    program: lit
    mesh: knot
    instances: 4
    uniforms: {size: 0.3, radius: 0.35, turn: 2.4}
    textures: {albedo: bricks}
    depth: {test: less}
    cull: back

# Alpha-tested, two-sided knots with four samples per pixel.
target: {width: 480, height: 360, samples: 4}
meshes:
  knot: {file: ../scenes/assets/knot.glb}
textures:
  bricks: {file: ../scenes/assets/bricks256.png, anisotropy: 4}
programs:
  main:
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
          if (fract(st.x * 12.0) < 0.3) discard;
          vec3 n = normalize(facing), light = normalize(vec3(1.0, 2.0, 3.0) - world);
          float gloss = pow(max(dot(n, normalize(light + vec3(0.0, 0.0, 1.0))), 0.0), 32.0);
          color = vec4(texture(albedo, st).rgb * max(dot(n, light), 0.15) + gloss, 1.0);
      }
commands:
- clear:
    color: [0.1, 0.1, 0.2, 1]
    depth: 1
    stencil: 0
- draw:
    program: main
    mesh: knot
    instances: 3
    uniforms: {size: 0.5, radius: 0.35, turn: 2.4}
    textures: {albedo: bricks}
    depth: {test: less}

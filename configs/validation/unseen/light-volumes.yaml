# A G-buffer of three targets, and twelve lights that are blended within scissors.
target: {width: 512, height: 384}
meshes:
  sheet:
    grid: [1, 1]
  knot: {file: ../scenes/assets/knot.glb}
textures:
  bricks: {file: ../scenes/assets/bricks256.png}
images:
  bases: {width: 512, height: 384, format: rgba8}
  directions: {width: 512, height: 384, format: rgba16f}
  locations: {width: 512, height: 384, format: rgba16f}
  depths: {width: 512, height: 384, format: d24s8}
programs:
  fill:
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
      layout(location = 0) out vec4 base;
      layout(location = 1) out vec4 direction;
      layout(location = 2) out vec4 location;
      void main() {
          base = texture(albedo, st);
          direction = vec4(normalize(facing), 0.0);
          location = vec4(world, 1.0);
      }
  light:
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
      uniform sampler2D bases, directions, locations;
      uniform vec3 light;
      out vec4 color;
      void main() {
          ivec2 pixel = ivec2(gl_FragCoord.xy);
          vec3 offset = light - texelFetch(locations, pixel, 0).xyz;
          float diffuse = max(dot(texelFetch(directions, pixel, 0).xyz, normalize(offset)), 0.0);
          color = texelFetch(bases, pixel, 0) * diffuse / (1.0 + 4.0 * dot(offset, offset));
      }
commands:
- pass:
    color: [bases, directions, locations]
    depth: depths
- clear:
    color: [0, 0, 0, 0]
    depth: 1
- draw:
    program: fill
    mesh: knot
    instances: 3
    uniforms: {size: 0.55, radius: 0.35, turn: 2.4}
    textures: {albedo: bricks}
    depth: {test: less}
    cull: back
- {pass: target}
- clear:
    color: [0, 0, 0, 1]
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [-0.75, -0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [0, 0, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [-0.25, -0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [104, 0, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [0.25, -0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [208, 0, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [0.75, -0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [312, 0, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [-0.75, 0.0, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [0, 92, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [-0.25, 0.0, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [104, 92, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [0.25, 0.0, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [208, 92, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [0.75, 0.0, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [312, 92, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [-0.75, 0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [0, 184, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [-0.25, 0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [104, 184, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [0.25, 0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [208, 184, 200, 200]
    blend: {src: one, dst: one}
- draw:
    program: light
    mesh: sheet
    uniforms:
      light: [0.75, 0.5, 0.6]
    textures: {bases: bases, directions: directions, locations: locations}
    scissor: [312, 184, 200, 200]
    blend: {src: one, dst: one}

# 144 patches whose tessellation falls with distance, displaced by a texture.
target: {width: 640, height: 400}
meshes:
  patches:
    attributes:
      position:
      - [0, 0]
      - [1, 0]
      - [0, 1]
      - [1, 1]
    topology: patches
textures:
  bricks: {file: ../scenes/assets/bricks256.png}
programs:
  main:
    vertex: |
      #version 430 core
      in vec2 position;
      out vec2 corner;
      void main() { corner = (position + vec2(gl_InstanceID % 12, gl_InstanceID / 12)) / 12.0; }
    tess_control: |
      #version 430 core
      layout(vertices = 4) out;
      in vec2 corner[];
      out vec2 point[];
      void main() {
          point[gl_InvocationID] = corner[gl_InvocationID];
          float near = mix(18.0, 5.0, corner[0].y), far = mix(18.0, 5.0, corner[2].y), side = 0.5 * (near + far);
          gl_TessLevelOuter[0] = gl_TessLevelOuter[2] = gl_TessLevelInner[0] = gl_TessLevelInner[1] = side;
          gl_TessLevelOuter[1] = near;
          gl_TessLevelOuter[3] = far;
      }
    tess_evaluation: |
      #version 430 core
      layout(quads, fractional_even_spacing) in;
      in vec2 point[];
      uniform sampler2D map;
      out vec2 st;
      out float height;
      void main() {
          st = mix(point[0], point[3], gl_TessCoord.xy);
          height = textureLod(map, st, 2.0).r;
          gl_Position = vec4(st.x * 3.0 - 1.5, st.y * 2.4 - 1.0 + 0.2 * height, st.y, 1.0 + st.y);
      }
    fragment: |
      #version 430 core
      in vec2 st;
      in float height;
      uniform sampler2D map;
      out vec4 color;
      void main() { color = texture(map, st * 4.0) * (0.4 + height); }
commands:
- clear:
    color: [0.1, 0.1, 0.2, 1]
    depth: 1
    stencil: 0
- draw:
    program: main
    mesh: patches
    instances: 144
    patch_vertices: 4
    textures: {map: bricks}
    depth: {test: less}

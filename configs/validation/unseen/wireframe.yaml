# A geometry shader adds edge distances and a face normal to each triangle.
target: {width: 600, height: 600}
meshes:
  knot: {file: ../scenes/assets/knot.glb}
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
    geometry: |
      #version 330 core
      layout(triangles) in;
      layout(triangle_strip, max_vertices = 3) out;
      in vec3 world[];
      out vec3 weights, face;
      void main() {
          vec3 n = normalize(cross(world[1] - world[0], world[2] - world[0]));
          for (int i = 0; i < 3; ++i) {
              weights = vec3(i == 0, i == 1, i == 2);
              face = n;
              gl_Position = gl_in[i].gl_Position;
              EmitVertex();
          }
      }
    fragment: |
      #version 330 core
      in vec3 weights, face;
      out vec4 color;
      void main() {
          vec3 edge = smoothstep(vec3(0.0), fwidth(weights), weights);
          color = vec4((face * 0.5 + 0.5) * min(edge.x, min(edge.y, edge.z)), 1.0);
      }
commands:
- clear:
    color: [0.1, 0.1, 0.2, 1]
    depth: 1
    stencil: 0
- draw:
    program: main
    mesh: knot
    instances: 2
    uniforms: {size: 0.6, radius: 0.4, turn: 2.4}
    depth: {test: less}
    cull: back

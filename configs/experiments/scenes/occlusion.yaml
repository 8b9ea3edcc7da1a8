# Renders a wall and eight finely tessellated spheres behind or in front of it. `each` is the command list for one
# sphere.
variables:
  size: 512
  detail: 128
  z: 0.5
  box_test: less
  place: {place: {start: [-0.77, 0, $z], per_ball: [0.22, 0, 0]}, size: [0.1, 0.1]}
  ball: {program: lit, mesh: ball, depth: {test: less}, uniforms: $place}
  box: {program: lit, mesh: box, depth: {test: $box_test, write: false}, color_write: "", uniforms: $place}
  begin: {begin_query: "box{ball}"}
  if_visible: {draw: {program: lit, mesh: ball, depth: {test: less}, uniforms: $place, if_visible: "box{ball}"}}
  each: [draw: $ball]
target: {width: $size, height: $size}
meshes:
  wall: {grid: [1, 1]}
  box: {box: [2, 2, 2]}
  ball: {sphere: [$detail, $detail]}
programs:
  lit:
    vertex: |
      #version 330 core
      uniform vec3 place;
      uniform vec2 size;
      in vec3 position, normal;
      out vec3 facing;
      void main() {
          facing = normal;
          gl_Position = vec4(place + position * size.xyy, 1);
      }
    fragment: |
      #version 330 core
      in vec3 facing;
      out vec4 color;
      void main() { color = vec4(abs(normalize(facing)), 1); }
commands:
  - clear: {depth: 1}
  - draw: {program: lit, mesh: wall, depth: {test: less}, uniforms: {place: [0, 0, 0], size: [1, 1]}}
  - repeat: {over: {ball: 8}, commands: $each}

# Renders translucent spheres with one draw per sphere. They overlap, so the image depends on the draw order.
variables: {size: 256, balls: 12}
target: {width: $size, height: $size, depth: none}
meshes:
  ball: {sphere: [32, 16]}
programs:
  tinted:
    vertex: |
      #version 330 core
      uniform float turn;
      in vec3 position;
      out vec3 place;
      void main() {
          place = position;
          gl_Position = vec4(0.4 * position + 0.55 * vec3(cos(turn), sin(turn), 0), 1);
      }
    fragment: |
      #version 330 core
      uniform float turn;
      in vec3 place;
      out vec4 color;
      void main() {
          vec3 ripple = place;
          for (int i = 0; i < 12; ++i) ripple = place + 0.3 * sin(3.0 * ripple.yzx);
          color = vec4((0.5 + 0.5 * cos(turn + vec3(0, 2, 4))) * (0.6 + 0.4 * ripple.z), 0.8);
      }
commands:
  - clear: {color: [1, 1, 1, 1]}
  - repeat:
      over: {ball: $balls}
      commands:
        - draw:
            program: tinted
            mesh: ball
            uniforms: {turn: {start: 0, per_ball: 0.52}}
            blend: {src: src_alpha, dst: one_minus_src_alpha}
            cull: back

# Renders rows of small squares with one draw per square. The host executes the command `sync` after each batch of
# draws.
variables: {batches: 1, draws: 512, side: 0.03, sync: flush}
target: {width: 128, height: 128, depth: none}
meshes:
  square: {grid: [1, 1]}
programs:
  placed:
    vertex: |
      #version 330 core
      uniform float number;
      in vec3 position;
      out vec2 st;
      void main() {
          st = fract(number / vec2(16, 512));
          gl_Position = vec4($side * position.xy + 1.5 * st - 0.75, 0, 1);
      }
    fragment: arithmetic.frag
    defines: {ROUNDS: 16}
uniforms: {k: [0.999, 0.0005]}
commands:
  - repeat:
      over: {batch: $batches}
      commands:
        - repeat:
            over: {draw: $draws}
            commands:
              - draw: {program: placed, mesh: square, uniforms: {number: {start: 0, per_batch: $draws, per_draw: 1}}}
        - $sync

# Executes one `if` statement. Each arm has `rounds` iterations of 4 multiply-adds.
variables: {size: 512, rounds: 32, condition: checker, cell: 1, shift: 0}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
programs:
  arms:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform vec4 k;
      uniform bool flag;
      in vec2 st;
      out vec4 color;
      void main() {
          ivec2 cell = (ivec2(gl_FragCoord.xy) + $shift) / $cell;
          bool always = true, left = st.x < 0.5, checker = ((cell.x + cell.y) & 1) == 0;
          vec4 v = vec4(st, 1.0 - st);
          if ($condition) {
              for (int i = 0; i < $rounds; ++i) v = v * k.x + k.y;
          } else {
              for (int i = 0; i < $rounds; ++i) v = v * k.z + k.w;
          }
          color = v;
      }
commands:
  - draw: {program: arms, mesh: sheet, uniforms: {k: [0.98, 0.02, 0.98, 0], flag: true}}

target: {width: 32, height: 32}
meshes: {sheet: {grid: [2, 2]}}
programs:
  flat:
    vertex: |
      #version 330 core
      in vec2 position;
      void main() { gl_Position = vec4(position, 0, 1); }
    fragment: |
      #version 330 core
      out vec4 color;
      void main() { color = vec4(0.5); }
commands:
  - clear: {color: [0, 0, 0, 1]}
  - draw: {program: flat, mesh: sheet}

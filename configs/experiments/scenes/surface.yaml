# Renders one full-screen layer. `color` is a GLSL expression of the pixel's `st` and `random`.
variables: {width: 1920, height: 1080, samples: 1, color: "vec3(0.2, 0.4, 0.8)"}
target: {width: $width, height: $height, samples: $samples, depth: none}
meshes:
  sheet: {attributes: {position: [[-1, -1], [3, -1], [-1, 3]], uv: [[0, 0], [2, 0], [0, 2]]}}  # One triangle, so no edge crosses a cache line
programs:
  paint:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      in vec2 st;
      out vec4 color;
      void main() {
          uint bits = uint(gl_FragCoord.x + $width * gl_FragCoord.y) * 2654435761u;
          bits = (bits ^ bits >> 15) * 2246822519u;
          vec3 random = vec3(uvec3(bits >> 24, bits >> 16, bits >> 8) & 255u) / 255;
          color = vec4($color, 1);
      }
commands:
  - draw: {program: paint, mesh: sheet}

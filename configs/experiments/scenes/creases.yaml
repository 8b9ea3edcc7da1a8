# Renders three grids of `cells` x `cells` triangle pairs with random vertex depths into a depth buffer, back to front.
# A second pass writes all 24 bits of the depth buffer to the colour target.
variables: {size: 512, cells: 1}
target: {width: $size, height: $size, depth: none}
images:
  z: {width: $size, height: $size, format: d24s8}
meshes:
  sheet: {grid: [1, 1]}
  crumpled: {grid: [$cells, $cells]}
programs:
  crumple:
    vertex: |
      #version 330 core
      in vec2 position;
      void main() {
          uint random = uint(gl_VertexID + 1) * 2654435761u;
          random = (random ^ random >> 15) * 2246822519u;
          // Scale the grid so that triangle edges do not align with the 8x8 tiles.
          gl_Position = vec4(position * 1.03, 0.5 - 0.3 * gl_InstanceID + float(random) / 4294967296.0 / 5 / $cells, 1);
      }
    fragment: |
      #version 330 core
      void main() {}
  show:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform sampler2D z;
      out vec4 color;
      void main() {
          uint bits = uint(texelFetch(z, ivec2(gl_FragCoord.xy), 0).r * 16777216.0);
          color = vec4(uvec4(bits >> 16, bits >> 8, bits, 255) & 255u) / 255;
      }
commands:
  - pass: {depth: z}
  - clear: {depth: 1, stencil: 0}
  - draw: {program: crumple, mesh: crumpled, instances: 3, depth: {test: less}}
  - pass: target
  - draw: {program: show, mesh: sheet, textures: {z: z}}

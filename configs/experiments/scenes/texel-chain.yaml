# Each quad reads `links` texels with a stride of `step`. The address of each read depends on the previous result.
variables: {size: 1, links: 4096, step: [1, 0], last: 2047}
target: {width: $size, height: $size, depth: none}
images:
  map: {width: 2048, height: 2048}
meshes:
  sheet: {grid: [1, 1]}
programs:
  chain:
    vertex: sheet.vert
    fragment: |
      #version 330 core
      uniform sampler2D map;
      uniform ivec2 step;
      out vec4 color;
      void main() {
          ivec2 coord = ivec2(mat2(389, 773, 613, 181) * floor(gl_FragCoord.xy / 2));
          for (int i = 0; i < $links; ++i) coord += step + int(texelFetch(map, coord & $last, 0).r);
          color = vec4(coord & 1, 0, 1);
      }
commands:
  - draw: {program: chain, mesh: sheet, textures: {map: map}, uniforms: {step: $step}}

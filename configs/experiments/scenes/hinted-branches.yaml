# Executes sixteen HLSL `if` statements with `length` multiply-adds per arm. The condition is a checkerboard with a cell
# size of `cell` pixels.
variables: {size: 256, length: 8, hint: "[branch]", cell: 64}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
programs:
  hinted:
    vertex: sheet.vert
    fragment:
      language: hlsl
      source: |
        float4 k;
        float4 main(float4 pixel : SV_Position) : SV_Target {
            uint2 cell = uint2(pixel.xy) / $cell;
            bool checker = (cell.x + cell.y) & 1;
            float v = pixel.x / $size;
            [unroll] for (int n = 0; n < 16; ++n) {
                $hint if (checker) {
                    for (int i = 0; i < $length; ++i) v = v * k.x + k.x;
                } else {
                    for (int j = 0; j < $length; ++j) v = v * k.y + k.y;
                }
            }
            return v;
        }
commands:
  - draw: {program: hinted, mesh: sheet, uniforms: {k: [0.45, 0.15, 0, 0]}}

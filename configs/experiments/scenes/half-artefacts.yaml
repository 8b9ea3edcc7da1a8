# The first draw renders a result computed in fp16. The other 20 draws compare it with fp32, each with half the
# tolerance of the previous draw, so the query counts the incorrect bits out of 20 per pixel.
variables: {size: 192, fault: sum, rewritten: "false"}
target: {width: $size, height: $size, depth: none}
meshes:
  sheet: {grid: [1, 1]}
programs:
  artefacts: {vertex: sheet.vert, fragment: half-artefacts.frag, defines: {FAULT: $fault, REWRITTEN: $rewritten}}
commands:
  - draw: {program: artefacts, mesh: sheet, uniforms: {bit: -1}}
  - begin_query: wrong_bits
  - repeat:
      over: {row: 20}
      commands:
        - draw: {program: artefacts, mesh: sheet, color_write: "", uniforms: {bit: {start: 0, per_row: 1}}}
  - end_query

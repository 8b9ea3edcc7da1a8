# Measures memory bandwidth by copying 8 MiB, which is four times the size of the GTX 980's L2.
target: {width: 1024, height: 512, color: rgba32f, depth: none}
meshes: {sheet: {grid: [1, 1]}}
images: {source: {width: 1024, height: 512, format: rgba32f}}
textures: {map: {image: source, filter: nearest}}
programs:
  copy: {vertex: sheet.vert, fragment: copy.frag}
commands:
  - draw: {program: copy, mesh: sheet, textures: {map: map}}

# Occlusion queries: the bounding boxes of each row of towers are tested first, and only the visible towers are drawn.
target: {width: 1280, height: 720}

meshes:
  cube: {box: [1, 1, 1]}
  sheet: {grid: [1, 1]}

textures:
  clouds: {noise: {seed: 4, cells: 5, octaves: 6}, format: r8, width: 256, height: 256}

programs:
  bounds: {vertex: shaders/tower.vert, fragment: shaders/depth.frag}
  tower: {vertex: shaders/tower.vert, fragment: shaders/tower.frag}
  sky: {vertex: shaders/screen.vert, fragment: shaders/sky.frag}

anchors:
  - &view {look_at: {eye: {start: [-3.2, 2.1, 5], per_frame: [0.02, 0, 0]}, target: [2, 2.6, -12]}}
  - &camera [*view, {perspective: {fov: 42, aspect: 1.7778, near: 0.5, far: 80}}]
  - &plot {start: [-9, 0], per_column: [2, 0], per_row: [0, -2]}

uniforms:
  camera: {transform: *camera}
  to_world: {transform: *camera, inverse: true}
  eye: {transform: *view, inverse: true, point: [0, 0, 0]}
  sun: [0.707, 0.12, -0.697]
  haze: [0.75, 0.33, 0.17]
  zenith: [0.03, 0.05, 0.2]

commands:
  - clear: {depth: 1, stencil: 0}
  - timestamp: start
  - repeat:
      over: {row: 10}
      commands:
        - repeat:
            over: {column: 14}
            commands:
              - begin_query: "tower {row} {column}"
              - draw: {program: bounds, mesh: cube, uniforms: {plot: *plot}, depth: {write: false}, cull: back, color_write: ""}
              - end_query
        - repeat:
            over: {column: 14}
            commands:
              - draw:
                  {program: tower, mesh: cube, instances: 25, uniforms: {plot: *plot, storeys: 24}, depth: {test: less},
                   cull: back, if_visible: "tower {row} {column}"}
  - draw: {program: tower, mesh: cube, uniforms: {storeys: -1}, depth: {test: less}, cull: back}
  - timestamp: towers done
  - draw: {program: sky, mesh: sheet, textures: {clouds: clouds}, depth: {test: less_equal, write: false}}

# A terrain with vertex texture fetch, four compressed texture layers with anisotropic filtering, water and a sky.
target: {width: 1280, height: 720}

meshes:
  land: {grid: [254, 254], index_size: 16}
  sheet: {grid: [1, 1]}

textures:
  heights: {noise: {seed: 5, cells: 5, octaves: 7, gain: 0.47}, format: rg16, width: 512, height: 512}
  layers: {noise: {seed: 2, cells: 8, octaves: 5, gain: 0.8}, format: bc1, width: 256, height: 256, layers: 4, anisotropy: 8}

programs:
  land: {vertex: shaders/land.vert, fragment: shaders/land.frag}
  water: {vertex: shaders/land.vert, fragment: shaders/water.frag}
  sky: {vertex: shaders/screen.vert, fragment: shaders/sky.frag}

anchors:
  - &view {look_at: {eye: {start: [0, 0.16, 0.95], per_frame: [0, 0, -0.002]}, target: [0, -0.03, -0.5]}}
  - &camera [*view, {perspective: {fov: 36, aspect: 1.7778, near: 0.02, far: 4}}]

uniforms:
  camera: {transform: *camera}
  to_world: {transform: *camera, inverse: true}
  eye: {transform: *view, inverse: true, point: [0, 0, 0]}
  sun: [-0.75, 0.48, -0.45]
  haze: [0.72, 0.76, 0.82]
  zenith: [0.1, 0.25, 0.62]

commands:
  - clear: {depth: 1, stencil: 0}
  - draw: {program: land, mesh: land, uniforms: {relief: 1}, textures: {heights: heights, layers: layers}, depth: {test: less}, cull: back}
  - draw: {program: sky, mesh: sheet, textures: {clouds: heights}, depth: {test: less_equal, write: false}}
  - draw:
      program: water
      mesh: sheet
      textures: {heights: heights}
      depth: {test: less, write: false}
      blend: {src: src_alpha, dst: one_minus_src_alpha, src_alpha: one}

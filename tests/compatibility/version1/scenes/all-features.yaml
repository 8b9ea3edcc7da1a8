# Small, and with every kind of thing that a scene file can hold.
variables: {size: 16, gain: 0.5}
target: {width: $size, height: 12, samples: 4}
meshes:
  sheet: {grid: [2, 1], attributes: {uv: {format: unorm16}}}
  ball: {sphere: [4, 3], index_size: 16}
  brick: {box: [1, 0.5, 1]}
  vase: {lathe: {profile: [[0.5, -1], [0.2, 1]], segments: 3}}
  nut: {prism: {sector: [[1, 0]], sectors: 4, bore: 0.3}}
  ring: {knot: {turns: [1, 2], swing: 0.2, thickness: 0.1, segments: [5, 3]}, topology: points}
  quad: {file: model.obj}
  wire:
    attributes:
      position: [[-1, -1], [1, -0.5], [0, 1]]
      uv: {values: [[0, 1], [1, 0]], format: snorm8, divisor: 1}
    indices: [0, 1, restart, 2, 0]
    topology: line_strip
images:
  shadow: {width: 8, height: 8, format: d16}
  layers: {width: 8, height: 8, layers: 2, levels: 2, format: rgba16f}
  plain: {width: 16, height: 12}
textures:
  clouds: {width: 8, height: 4, noise: {seed: 1, cells: 2, octaves: 2, gain: $gain}, format: bc1, anisotropy: 4}
  dots: {width: 2, height: 1, texels: [[1, 0], 0.5], wrap: [border, mirror], border: [1, 1, 0, 1], lod_bias: 1}
  near: {image: plain, filter: nearest, min_lod: 0, max_lod: 2}
programs:
  lit:
    defines: {TAPS: 2}
    vertex: |
      #version 330 core
      uniform mat4 camera;
      in vec4 position; in vec2 uv; out vec2 st;
      void main() { st = uv; gl_Position = camera * position; }
    fragment: |
      #version 330 core
      uniform sampler2D map; uniform float weights[TAPS];
      in vec2 st; out vec4 color;
      void main() { color = texture(map, st) * weights[int(st.x)]; }
uniforms:
  camera: {transform: [{rotate_y: {start: 10, per_frame: 5}}, {look_at: {eye: [1, 1, 3]}}, {perspective: {fov: 50, aspect: 1, near: 1, far: 9}}]}
commands:
  - pass: {color: [{image: layers, level: 0, layer: 1}], depth: shadow}
  - clear: {color: [0, 0, 0, 1], depth: 1, attachment: 0, scissor: [1, 1, 6, 6]}
  - draw: &base {program: lit, mesh: ball, textures: {map: clouds}, depth: {test: less, bias: 2, slope_bias: 1}}
  - pass: target
  - clear: {color: [0, 0, 1, 1], depth: 1, stencil: 3}
  - set: {program: lit, uniforms: {weights: [1, 0.5]}}
  - repeat:
      over: {row: 2}
      commands:
        - begin_query: seen {row}
        - draw: {<<: *base, mesh: brick, cull: back, uniforms: {"weights[1]": {start: 1, per_row: 2}}}
        - end_query
  - draw: {<<: *base, mesh: vase, if_visible: seen 1, stencil: {test: equal, ref: 3, pass: incr, back: {ref: 2}}}
  - draw: {<<: *base, mesh: nut, first: 3, count: 9, blend: {src: constant_color, dst: one}, blend_constant: [1, 0, 1, 1]}
  - draw: {<<: *base, mesh: ring, point_size: 3, viewport: [2, 1, 12, 9], depth_range: [0.1, 0.9]}
  - draw: {<<: *base, mesh: wire, instances: 2, first_instance: 0, line_width: 2, sample_mask: 7, color_write: rg}
  - upload: {texture: dots, background: true}
  - draw: {<<: *base, mesh: sheet, textures: {map: dots}, alpha_to_coverage: true, scissor: [0, 2, 9, 9]}
  - resolve: {from: target, to: plain}
  - timestamp: resolved
  - draw: {<<: *base, mesh: quad, textures: {map: near}, sample_shading: true}
  - read_back: {image: layers, layer: 1}
  - barrier

# Deferred shading: a G-buffer pass, 28 lights accumulated in an fp16 image, then bloom and tone mapping.
target: {width: 960, height: 540, depth: none}

meshes:
  screen: {grid: [1, 1]}
  ball: {sphere: [16, 10]}
  cube: {box: [1, 1, 1]}
  column:
    lathe:
      segments: 24
      profile: [[0.55, 0], [0.55, 0.2], [0.45, 0.2], [0.49, 0.27], [0.45, 0.35], [0.36, 0.42], [0.35, 1.4], [0.3, 2.9],
                [0.36, 2.95], [0.32, 3.02], [0.5, 3.25], [0.55, 3.25], [0.55, 3.45], [0, 3.45]]

images:
  albedo: {format: srgba8, width: 960, height: 540}
  normals: {format: rgba16f, width: 960, height: 540}
  depth: {format: d32f, width: 960, height: 540}
  light: {format: rgba16f, width: 960, height: 540}
  bloom_across: {format: rgba16f, width: 240, height: 135}
  bloom: {format: rgba16f, width: 240, height: 135}
textures:
  stone: {noise: {seed: 7, octaves: 6, gain: 0.65}, width: 256, height: 256, format: bc3}

programs:
  masonry: {vertex: shaders/object.vert, fragment: shaders/masonry.frag}
  lantern_light: {vertex: shaders/lantern.vert, fragment: shaders/lantern_light.frag}
  lantern:
    vertex: shaders/lantern.vert
    fragment: |
      #version 330 core
      flat in vec3 power;
      out vec4 result;
      void main() { result = vec4(power * 6.0, 1.0); }
  blur:
    vertex: shaders/screen.vert
    fragment: |
      #version 330 core
      uniform sampler2D source;
      uniform vec2 stride;
      uniform float threshold;
      in vec2 st;
      out vec4 result;
      void main() {
          result = vec4(0.0);
          for (int i = -6; i <= 6; ++i)
              result += max(texture(source, st + stride * i) - threshold, 0.0) * (0.2 * exp(-0.125 * i * i));
      }
  tone_map:
    vertex: shaders/screen.vert
    fragment: |
      #version 330 core
      uniform sampler2D light, bloom;
      in vec2 st;
      out vec4 result;
      void main() {
          vec3 sum = texture(light, st).rgb + texture(bloom, st).rgb;
          result = vec4(pow(1.0 - exp2(-sum), vec3(1.0 / 2.2)), 1.0);
      }

anchors:
  - &view {look_at: {eye: {start: [0.9, 1.5, 5], per_frame: [0, 0, -0.05]}, target: [-2.5, 1.9, -20]}}
  - &camera [*view, {perspective: {fov: 48, aspect: 1.7778, near: 0.5, far: 60}}]
  - &stone {program: masonry, depth: {test: less}, cull: back, textures: {grain: stone}}
  - &bay_transform {translate: {start: [0, 0, 0], per_bay: [0, 0, -4]}}

uniforms:
  camera: {transform: *camera}
  to_world: {transform: *camera, inverse: true}
  eye: {transform: *view, inverse: true, point: [0, 0, 0]}
  time: {start: 0, per_frame: 0.05}

commands:
  - pass: {color: [albedo, normals], depth: depth}
  - clear: {color: [0, 0, 0, 0], depth: 1}
  - set: {program: masonry, uniforms: {color: [0.7, 0.64, 0.55, 0.15], block: [0, 0.7, 0]}}
  - repeat:
      over: {bay: 7}
      commands:
        - repeat:
            over: {side: 2}
            commands:
              - draw: {<<: *stone, mesh: column, uniforms: {model: {transform: [{translate: {start: [-2.8, 0, 0], per_side: [5.6, 0, 0]}}, *bay_transform]}}}
        - draw: {<<: *stone, mesh: cube, uniforms: {model: {transform: [{scale: [11.5, 0.6, 0.8]}, {translate: [0, 3.75, 0]}, *bay_transform]}}}
  - draw: {<<: *stone, mesh: cube, uniforms: {color: [0.4, 0.4, 0.42, 1], block: [1.4, 0, 1.4], model: {transform: [{scale: [13, 1, 40]}, {translate: [0, -0.5, -12]}]}}}
  - draw: {<<: *stone, mesh: cube, cull: front, uniforms: {color: [0.55, 0.45, 0.38, 0.1], block: [1.1, 0.55, 1.1], model: {transform: [{scale: [11.5, 6, 36]}, {translate: [0, 2, -10.5]}]}}}

  # Only the back faces of each light volume are drawn, so it shades only the surfaces in front of them.
  - pass: {color: light, depth: depth}
  - clear: {color: [0.002, 0.003, 0.006, 1]}
  - draw:
      program: lantern_light
      mesh: ball
      instances: 28
      uniforms: {radius: 3.6}
      textures: {albedo: albedo, normals: normals, depth: depth}
      depth: {test: greater, write: false}
      cull: front
      blend: {src: one, dst: one}
  - draw: {program: lantern, mesh: ball, instances: 28, uniforms: {radius: 0.08}, depth: {write: false}, cull: back}

  - pass: {color: bloom_across}
  - draw: {program: blur, mesh: screen, textures: {source: light}, uniforms: {stride: [0.0045, 0], threshold: 1}}
  - pass: {color: bloom}
  - draw: {program: blur, mesh: screen, textures: {source: bloom_across}, uniforms: {stride: [0, 0.008], threshold: 0}}
  - pass: target
  - draw: {program: tone_map, mesh: screen, textures: {light: light, bloom: bloom}}

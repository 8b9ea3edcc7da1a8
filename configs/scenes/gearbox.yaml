# A CAD assembly: hundreds of small draws, each with its own transform, and few pixels per triangle.
target: {width: 1280, height: 720, samples: 4}

meshes:
  ring_gear: {prism: {sectors: 60, bore: 2.2, sector: [[2.55, 0], [2.72, 0.2], [2.72, 0.45], [2.55, 0.65]]}}
  planet: {prism: {sectors: 18, bore: 0.34, sector: [[0.55, 0], [0.68, 0.2], [0.68, 0.42], [0.55, 0.62]]}}
  sun: {prism: {sectors: 24, bore: 0.3, sector: [[0.8, 0], [0.94, 0.2], [0.94, 0.42], [0.8, 0.62]]}}
  carrier: {prism: {sectors: 5, bore: 0.45, sector: [[1.75, -0.1], [1.85, -0.05], [1.85, 0.05], [1.75, 0.1], [1.05, 0.2], [0.85, 0.35], [0.8, 0.5], [0.85, 0.65], [1.05, 0.8]]}}
  nut: {prism: {sectors: 6, bore: 0.05, sector: [[0.13, 0]]}}
  washer: {prism: {sectors: 16, bore: 0.06, sector: [[0.16, 0]]}}
  pin: {prism: {sectors: 16, sector: [[1, 0]]}}
  ball: {sphere: [12, 8]}
  seal: {knot: {turns: [1, 0], thickness: 0.025, segments: [96, 8]}}
  race: {prism: {sectors: 48, bore: 0.86, sector: [[1, 0]]}}
  shaft:
    lathe:
      profile: [[0, -4.2], [0.3, -4.2], [0.3, 3.9], [0.42, 3.9], [0.42, 4.9], [0.3, 4.9], [0.3, 5.9], [0.24, 6], [0, 6]]
  housing:
    lathe:
      segments: 96
      profile: [[0, -1.5], [1.2, -1.5], [1.2, -1.1], [2.3, -1.1], [2.55, -1], [2.75, -0.8], [2.85, -0.55], [2.85, -0.2],
                [3.35, -0.2], [3.35, 0], [2.75, 0], [2.75, -0.5], [2.3, -0.9], [0, -0.9]]
  screen: {grid: [1, 1]}

programs:
  part: {vertex: shaders/object.vert, fragment: shaders/machined.frag}
  backdrop:
    vertex: shaders/screen.vert
    fragment: |
      #version 330 core
      in vec2 st;
      out vec4 result;
      void main() { result = vec4(mix(vec3(0.93, 0.94, 0.96), vec3(0.55, 0.63, 0.74), st.y), 1.0); }

anchors:
  - &view [{rotate_y: {start: 0, per_frame: 1}}, {look_at: {eye: [14, 5.5, 11.5], target: [0, 0.1, 0.5]}}]
  - &part {program: part, depth: {test: less}, cull: back}
  - &steel [0.6, 0.63, 0.68]
  - &black [0.07, 0.07, 0.08]
  - &brass [0.85, 0.55, 0.15]
  - &bolt_transform [{translate: [3.1, 0, 0]}, {rotate_z: {start: 0, per_bolt: 15}}]
  - &stage_transform {translate: {start: [0, 0, -1.7], per_stage: [0, 0, 2.7]}}
  - &planet_transform [{translate: [1.53, 0, 0]}, {rotate_z: {start: 0, per_planet: 72, per_stage: 25, per_frame: 2}}, *stage_transform]

uniforms:
  camera: {transform: [*view, {perspective: {fov: 24, aspect: 1.7778, near: 5, far: 40}}]}
  eye: {transform: *view, inverse: true, point: [0, 0, 0]}

commands:
  - clear: {depth: 1, stencil: 0}
  - draw: {<<: *part, mesh: shaft, uniforms: {color: *steel, model: {transform: {rotate_x: 90}}}}
  - repeat:
      over: {stage: 2}
      commands:
        - draw: {<<: *part, mesh: ring_gear, uniforms: {color: {start: [0.1, 0.3, 0.6], per_stage: [0.6, -0.2, -0.55]}, model: {transform: [{scale: [1, 1, 0.45]}, *stage_transform]}}}
        - draw: {<<: *part, mesh: sun, uniforms: {color: *steel, model: {transform: [{scale: [1, 1, 0.6]}, {rotate_z: {start: 0, per_frame: 7}}, *stage_transform]}}}
        - draw: {<<: *part, mesh: carrier, uniforms: {color: [0.1, 0.4, 0.3], model: {transform: [{scale: [1, 1, 0.15]}, {translate: [0, 0, -0.6]}, {rotate_z: {start: 0, per_stage: 25, per_frame: 2}}, *stage_transform]}}}
        - repeat:
            over: {planet: 5}
            commands:
              - draw: {<<: *part, mesh: planet, uniforms: {color: *brass, model: {transform: [{scale: [1, 1, 0.55]}, {rotate_z: {start: 0, per_frame: -7}}, *planet_transform]}}}
              - draw: {<<: *part, mesh: pin, uniforms: {color: *steel, model: {transform: [{scale: [0.18, 0.18, 1.2]}, *planet_transform]}}}
              - draw: {<<: *part, mesh: nut, uniforms: {color: *black, model: {transform: [{scale: [1.6, 1.6, 0.14]}, {translate: [0, 0, 0.85]}, *planet_transform]}}}
              - repeat:
                  over: {needle: 12}
                  commands:
                    - draw: {<<: *part, mesh: pin, uniforms: {color: *steel, model: {transform: [{scale: [0.06, 0.06, 0.75]}, {translate: [0.26, 0, 0]}, {rotate_z: {start: 0, per_needle: 30}}, *planet_transform]}}}

  - draw: {<<: *part, mesh: race, uniforms: {color: *steel, model: {transform: [{scale: [1.05, 1.05, 0.3]}, {translate: [0, 0, 4.3]}]}}}
  - repeat:
      over: {ball: 10}
      commands:
        - draw: {<<: *part, mesh: ball, uniforms: {color: *brass, model: {transform: [{scale: 0.2}, {translate: [0.66, 0, 4.42]}, {rotate_z: {start: 0, per_ball: 36, per_frame: 3}}]}}}
  - draw: {<<: *part, mesh: seal, uniforms: {color: *black, model: {transform: [{scale: 2.8}, {translate: [0, 0, -3.3]}]}}}
  - draw: {<<: *part, mesh: housing, uniforms: {color: [0.4, 0.43, 0.47], model: {transform: [{rotate_x: 90}, {translate: [0, 0, -3.9]}]}}}
  - repeat:
      over: {bolt: 24}
      commands:
        - draw: {<<: *part, mesh: pin, uniforms: {color: *steel, model: {transform: [{scale: [0.055, 0.055, 1.1]}, {translate: [0, 0, -3.6]}, *bolt_transform]}}}
        - draw: {<<: *part, mesh: washer, uniforms: {color: *brass, model: {transform: [{scale: [1, 1, 0.03]}, {translate: [0, 0, -3.5]}, *bolt_transform]}}}
        - draw: {<<: *part, mesh: nut, uniforms: {color: *black, model: {transform: [{scale: [1, 1, 0.11]}, {translate: [0, 0, -3.25]}, *bolt_transform]}}}
  - draw: {program: backdrop, mesh: screen, depth: {test: less_equal, write: false}}

# The built-in scene: a shadow map, a reflection and blended glass, with four samples per pixel.
target: {width: 960, height: 540, samples: 4}

meshes:
  floor: {box: [40, 0, 40]}
  ball: {sphere: [40, 20]}
  knot: {knot: {turns: [2, 3], swing: 0.5, thickness: 0.26, segments: [160, 20]}}
  plinth:
    lathe:
      segments: 48
      profile: [[1, 0], [1, 0.1], [0.9, 0.1], [0.82, 0.14], [0.78, 0.22], [0.78, 0.36], [0.82, 0.43], [0.92, 0.47],
                [0.92, 0.55], [0, 0.55]]
  vase:
    lathe:
      segments: 48
      profile: [[0.42, 0], [0.42, 0.08], [0.36, 0.12], [0.46, 0.32], [0.62, 0.62], [0.73, 0.9], [0.78, 1.15],
                [0.76, 1.38], [0.68, 1.58], [0.54, 1.74], [0.38, 1.87], [0.28, 2], [0.23, 2.17], [0.24, 2.35],
                [0.3, 2.5], [0.41, 2.62], [0.36, 2.63], [0.24, 2.5], [0.18, 2.3], [0, 2.2]]
  goblet:
    lathe:
      segments: 40
      profile: [[0.38, 0], [0.36, 0.03], [0.16, 0.07], [0.07, 0.13], [0.045, 0.25], [0.045, 0.62], [0.08, 0.72],
                [0.22, 0.82], [0.35, 0.95], [0.42, 1.12], [0.44, 1.3], [0.41, 1.52], [0.36, 1.72]]

images:
  shadow_map: {format: d16, width: 1024, height: 1024}
textures:
  shadows: {image: shadow_map, filter: bilinear, wrap: border, border: [1, 1, 1, 1]}
  grain: {noise: {seed: 3, octaves: 5}, format: r8, width: 256, height: 256}

programs:
  caster: {vertex: shaders/object.vert, fragment: shaders/depth.frag}
  studio: {vertex: shaders/object.vert, fragment: shaders/studio.frag}

anchors:
  - &orbit {rotate_y: {start: 0, per_frame: 2}}
  - &view {look_at: {eye: [0, 3.3, 8.8], target: [0, 1.12, 0]}}
  - &lamp_view [{look_at: {eye: [-6, 6.4, 4.8]}}, {orthographic: {width: 9, height: 8, near: 4, far: 20}}]

  - &caster {program: caster, depth: {slope_bias: 2, bias: 4}}
  - &solid {program: studio, depth: {test: less}, cull: back, textures: {grain: grain, shadow_map: shadows}}
  - &reflected {<<: *solid, front_face: cw}
  - &transparent {<<: *solid, blend: {src: src_alpha, dst: one_minus_src_alpha, src_alpha: one}}

  - &knot
    mesh: knot
    uniforms:
      {color: &gold [1, 0.62, 0.2], second_color: *gold, pattern: [0, 0, 0, 0], finish: [1, 50, 1, 0],
       model: {transform: [{scale: 0.72}, {rotate_z: -30}, {rotate_y: -14}, {translate: [0, 1.58, 0]}]}}
  - &plinth
    mesh: plinth
    uniforms:
      {color: [0.75, 0.73, 0.7], second_color: [0.25, 0.26, 0.3], pattern: [3, 2, 0, 12], finish: [0, 90, 1, 0.6],
       model: {transform: []}}
  - &vase
    mesh: vase
    uniforms:
      {color: [0.8, 0.82, 0.85], second_color: [0.01, 0.05, 0.35], pattern: [0, 11, 0, 0], finish: [0, 200, 1, -0.3],
       model: {transform: [{translate: [2.6, 0, -0.7]}]}}
  - &red_ball
    mesh: ball
    uniforms:
      {color: [0.55, 0.02, 0.015], second_color: [0.9, 0.45, 0.2], pattern: [0, 5, 0, 14], finish: [0, 200, 1, 0.45],
       model: {transform: [{scale: 0.55}, {rotate_z: 35}, {translate: [-3.05, 0.55, -0.3]}]}}
  - &green_ball
    mesh: ball
    uniforms:
      {color: [0.01, 0.12, 0.06], second_color: [0.05, 0.45, 0.25], pattern: [0, 9, 0, 22], finish: [0, 200, 1, 0],
       model: {transform: [{scale: 0.36}, {rotate_z: -50}, {translate: [1.55, 0.36, 1.6]}]}}
  - &goblet
    mesh: goblet
    uniforms:
      {color: [0.05, 0.4, 0.6], second_color: *gold, pattern: [0, 3.7, 0, 0], finish: [0.25, 300, 0.25, 0.96],
       model: {transform: [{translate: [-1.75, 0, 1.5]}]}}

uniforms:
  camera: {transform: [*orbit, *view, {perspective: {fov: 30, aspect: 1.7778, near: 1, far: 50}}]}
  eye: {transform: [*orbit, *view], inverse: true, point: [0, 0, 0]}
  lamp: [-0.6, 0.64, 0.48]
  to_shadow_map: {transform: [*lamp_view, {scale: 0.5}, {translate: [0.5, 0.5, 0.5]}]}
  haze: [0.05, 0.06, 0.09]

commands:
  - pass: {depth: shadow_map}
  - clear: {depth: 1}
  - set: {program: caster, uniforms: {camera: {transform: *lamp_view}}}
  - draw: {<<: [*caster, *knot]}
  - draw: {<<: [*caster, *plinth]}
  - draw: {<<: [*caster, *vase]}
  - draw: {<<: [*caster, *red_ball]}
  - draw: {<<: [*caster, *green_ball]}

  - pass: target
  - clear: {color: [0.05, 0.06, 0.09, 1], depth: 1, stencil: 0}
  - draw: {<<: [*solid, *knot]}
  - draw: {<<: [*solid, *plinth]}
  - draw: {<<: [*solid, *vase]}
  - draw: {<<: [*solid, *red_ball]}
  - draw: {<<: [*solid, *green_ball]}

  # Planar reflection: the objects are drawn mirrored, and a partially transparent floor is blended over them.
  - set: {program: studio, uniforms: {mirrored: true}}
  - draw: {<<: [*reflected, *knot]}
  - draw: {<<: [*reflected, *plinth]}
  - draw: {<<: [*reflected, *vase]}
  - draw: {<<: [*reflected, *red_ball]}
  - draw: {<<: [*reflected, *green_ball]}
  - draw:
      <<: *transparent
      mesh: floor
      uniforms:
        {mirrored: false, color: [0.9, 0.78, 0.6], second_color: [0.09, 0.08, 0.08], pattern: [2.6, 0, 2.6, 0],
         finish: [0, 20, 0.76, 0], model: {transform: [{rotate_y: 35}]}}

  - draw: {<<: [*goblet, *transparent], cull: front}
  - draw: {<<: [*goblet, *transparent]}

title: 16-bit attributes, varyings, textures and render targets
about: >
  One draw stores its vertex attribute, varyings, texture and render target in fp32, fp16 or unorm16, and its pixel
  shader computes in `highp` or `mediump`. Varyings do not support unorm16, so that variant uses fp16 varyings. The chip
  is a Tegra X1 with one SM.
expected: 16-bit formats halve the traffic, regardless of the shader's arithmetic precision.

scenes: scenes/narrow-data.yaml
config: tegra-x1
set: {sms: 1}  # With two SMs, both would fetch the sectors that two batches share.
grid:
  data:
    cases:
      fp32: {scene.attribute: float32, scene.varying: highp, scene.image: rgba32f}
      fp16: {scene.attribute: float16, scene.varying: mediump, scene.image: rgba16f}
      unorm16: {scene.attribute: unorm16, scene.varying: mediump, scene.image: rgba16}
  scene.precision: [highp, mediump]
frames: 1

columns:
  attribute_bytes: count('clients.vertex.useful_read_bytes')
  varying_bytes: count('viewport.varying_bytes')
  texture_bytes: count('clients.texture.useful_read_bytes')
  target_bytes: count('clients.color.useful_write_bytes')
plots:
  - {x: data, y: [attribute_bytes, varying_bytes, texture_bytes, target_bytes], kind: stack, panels: scene.precision, unit: bytes}

figures:
  - {what: Attribute bytes, expected: 50%, ours: "100 * attribute_bytes / first(attribute_bytes, data)", unit: "%", where: data != 'fp32'}
  - {what: Varying bytes, expected: 50%, ours: "100 * varying_bytes / first(varying_bytes, data)", unit: "%", where: data != 'fp32'}
  - {what: Texture bytes, expected: 50%, ours: "100 * texture_bytes / first(texture_bytes, data)", unit: "%", where: data != 'fp32'}
  - {what: Render target bytes, expected: 50%, ours: "100 * target_bytes / first(target_bytes, data)", unit: "%", where: data != 'fp32'}
explanation: >
  Vertex fetch, the interpolator, the texture unit and the ROP each convert formats at their interface to the shader, so
  the storage format is independent of the arithmetic precision.

checks:
  - that: "16-bit formats halve the attribute, texture and render target bytes"
    holds: >
      near(attribute_bytes, first(attribute_bytes, data) / 2, 0.03) and near(texture_bytes, first(texture_bytes, data) / 2, 0.03)
      and near(target_bytes, first(target_bytes, data) / 2, 0.03)
    where: data != 'fp32'
  - that: mediump halves the varying bytes
    holds: near(varying_bytes, first(varying_bytes, data) / 2, 0.03)
    where: data != 'fp32'
  - that: The shader's precision does not affect the byte counts
    holds: >
      attribute_bytes + varying_bytes + texture_bytes + target_bytes
      == first(attribute_bytes + varying_bytes + texture_bytes + target_bytes, scene.precision)
small:
  set: {scene.size: 64}
mechanism_off: {compiler.relaxed_as_half: false}

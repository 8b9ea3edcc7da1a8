title: fp16 arithmetic throughput
about: >
  A shader executes 512 multiply-adds per pixel in fp32, on one fp16 scalar, on an `f16vec4`, on a `mediump vec4`, or
  alternating between fp16 and fp32. The chip is a Tegra X1 with either its 128 fp16 lanes per SM or 64. Each lane
  processes a packed pair.
expected: >
  Packed pairs double the throughput on chips with double-rate fp16. Scalars do not, and conversions add overhead.

scenes: scenes/half-arithmetic.yaml
config: tegra-x1
grid:
  sm.fp16.lanes: [128, 64]
  code:
    cases:
      fp32: {scene.type: vec4}
      scalar fp16: {scene.type: float16_t, scene.lanes: 1}
      paired fp16: {scene.type: f16vec4}
      mediump: {scene.type: vec4, scene.precision: mediump}
      mixed: {scene.type: vec4, scene.other: f16vec4}
frames: 2

columns:
  speedup: cycles[code == 'fp32'] / cycles
  multiply_adds_per_sm_cycle: 512 * fragment_invocations / (cycles * gpcs * sms)
  conversions_per_warp: count('core.conversion_instructions') / count('core.pixel_warps_launched')
plots:
  - {x: code, y: speedup, kind: bars, unit: speedup over fp32}

figures:
  - {what: Paired fp16, expected: Up to 2x, ours: speedup, unit: x, where: "code == 'paired fp16' and sm.fp16.lanes == 128"}
  - {what: mediump, expected: Up to 2x, ours: speedup, unit: x, where: "code == 'mediump' and sm.fp16.lanes == 128"}
  - {what: Scalar fp16, expected: 1x, ours: speedup, unit: x, where: "code == 'scalar fp16' and sm.fp16.lanes == 128"}
  - {what: Paired fp16 with 64 lanes, expected: 1x, ours: speedup, unit: x, where: "code == 'paired fp16' and sm.fp16.lanes == 64"}
  - {what: Alternating fp16 and fp32, expected: Under 1x, ours: speedup, unit: x, where: "code == 'mixed' and sm.fp16.lanes == 128"}
explanation: >
  An fp16 instruction occupies one issue slot whether it processes one value or two, and a dependent chain of scalar
  operations cannot be paired. A speedup of 2x is an upper bound, because inputs, outputs and their conversions take the
  same time. Conversions run at a quarter of the fp32 rate, so converting after every operation is much slower than
  using fp32 throughout.

checks:
  - that: Packed pairs nearly double the throughput
    holds: speedup > 1.7
    where: (code == 'paired fp16' or code == 'mediump') and sm.fp16.lanes == 128
  - that: Neither scalars nor pairs on 64 lanes give a speedup
    holds: speedup < 1.05
    where: code == 'scalar fp16' or sm.fp16.lanes == 64
  - that: Conversions cost more cycles than pairing saves
    holds: speedup < 0.7
    where: code == 'mixed'
small:
  set: {sms: 1, scene.size: 96}
  where: sm.fp16.lanes == 128 or code == 'fp32' or code == 'paired fp16'
mechanism_off: {compiler.pair_halves: false}

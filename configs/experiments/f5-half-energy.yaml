title: Energy of fp16 versus fp32
about: >
  The shader of F1 executes 512 multiply-adds per pixel on a Tegra X1. The energy is an estimate: the `energy.`
  parameters give a cost for each counted event, and static power is added.
expected: fp16 uses less energy than fp32.

scenes: scenes/half-arithmetic.yaml
config: tegra-x1
grid:
  code:
    cases:
      fp32: {scene.type: vec4}
      scalar fp16: {scene.type: float16_t, scene.lanes: 1}
      paired fp16: {scene.type: f16vec4}
      mixed: {scene.type: vec4, scene.other: f16vec4}
frames: 2

columns:
  microjoules: estimated_energy_uj
  relative_energy: microjoules / first(microjoules, code)
  arithmetic: stat('estimated_energy_by_unit_uj.arithmetic')
  registers: stat('estimated_energy_by_unit_uj.registers')
  issue: stat('estimated_energy_by_unit_uj.issue')
  static: stat('estimated_energy_by_unit_uj.static')
  other: microjoules - arithmetic - registers - issue - static
plots:
  - {x: code, y: [arithmetic, registers, issue, static, other], kind: stack, unit: microjoules per frame}

figures:
  - {what: Paired fp16, expected: Below 100%, ours: 100 * relative_energy, unit: "%", where: code == 'paired fp16'}
  - {what: Scalar fp16, expected: Below 100%, ours: 100 * relative_energy, unit: "%", where: code == 'scalar fp16'}
explanation: >
  Packing halves the instruction count, and therefore the issue energy, the register read energy and the static energy.
  Scalar fp16 saves only arithmetic energy. The arithmetic saving follows from the configured costs, and the other
  savings follow from event counts.

checks:
  - that: Paired fp16 uses less than 60% of the fp32 energy
    holds: relative_energy < 0.6
    where: code == 'paired fp16'
  - that: Scalar fp16 saves less than 30% of the fp32 energy
    holds: 0.7 < relative_energy < 1
    where: code == 'scalar fp16'
small:
  set: {sms: 1, scene.size: 96}
mechanism_off: {compiler.pair_halves: false}

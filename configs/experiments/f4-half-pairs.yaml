title: Conditions for fp16 packing
about: >
  A shader executes 256 fp16 multiply-adds per pixel on a Tegra X1. They operate either on a vector with one swizzled
  operand, or on scalars in a loop that processes one value per iteration, processes two, or is unrolled.
expected: >
  A swizzle across 32-bit register boundaries needs extra instructions. A scalar loop is packed only after unrolling.

scenes: scenes/half-pairs.yaml
config: tegra-x1
set: {compiler.relaxed_cost_model: false}  # The cost model would keep code that packs poorly in fp32.
grid:
  code:
    cases:
      .xyzw: {scene.swizzle: xyzw}
      .yxwz: {scene.swizzle: yxwz}
      .zwxy: {scene.swizzle: zwxy}
      .yzwx: {scene.swizzle: yzwx}
      loop of one: {scene.work: on_scalars, scene.values: 1}
      loop of two: {scene.work: on_scalars, scene.values: 2}
      unrolled: {scene.work: on_scalars, scene.values: 1, scene.hint: unroll}
frames: 2

columns:
  relative_cycles: cycles / first(cycles, code)
  instructions_per_warp: warp_instructions / count('core.pixel_warps_launched')
  fp16_instructions_per_warp: count('core.fp16_instructions') / count('core.pixel_warps_launched')
plots:
  - {x: code, y: relative_cycles, kind: bars, unit: cycles relative to no swizzle}

figures:
  - {what: Swizzles that preserve pairs, expected: 1x, ours: relative_cycles, unit: x, where: "code == '.yxwz' or code == '.zwxy'"}
  - {what: Swizzle across pairs, expected: Above 1x, ours: relative_cycles, unit: x, where: code == '.yzwx'}
  - {what: Loop with one value per iteration, expected: About 2x, ours: relative_cycles, unit: x, where: code == 'loop of one'}
  - {what: "Loop with two values per iteration, or unrolled", expected: About 1x, ours: relative_cycles, unit: x, where: "code == 'loop of two' or code == 'unrolled'"}
explanation: >
  An operand can swap or replicate the two halves of one register at no cost. Halves from two different registers must
  first be packed, which takes one instruction per pair. The compiler pairs operations of the same type within a basic
  block, and loop iterations share a basic block only after unrolling.

checks:
  - that: Swizzles within a pair or of entire pairs add no instructions
    holds: instructions_per_warp < 1.02 * first(instructions_per_warp, code)
    where: code == '.yxwz' or code == '.zwxy'
  - that: A swizzle across pairs adds instructions and cycles
    holds: instructions_per_warp > 1.3 * first(instructions_per_warp, code) and relative_cycles > 1.3
    where: code == '.yzwx'
  - that: A scalar loop is packed only with two values per iteration or after unrolling
    holds: fp16_instructions_per_warp < 0.6 * fp16_instructions_per_warp[code == 'loop of one']
    where: code == 'loop of two' or code == 'unrolled'
small:
  set: {sms: 1, scene.size: 96}
mechanism_off: {compiler.pair_halves: false}

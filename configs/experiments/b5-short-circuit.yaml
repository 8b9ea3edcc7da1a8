title: No short-circuit evaluation in HLSL
about: >
  A cheap condition is true for a fraction of the screen and is followed by an expensive condition. The two are combined
  with `&&` in HLSL, with nested `if` statements in HLSL, and with `&&` in GLSL. The chip is a GTX 980 reduced to two
  SMs.
expected: HLSL evaluates both operands of `&&`.

scenes: scenes/costly-test.yaml
set: {gpcs: 1, sms: 2}
grid:
  code:
    cases:
      HLSL &&: {scene.nested: 0}
      HLSL nested if: {scene.nested: 1}
      GLSL &&: {scene.shader: costly-test.frag}
  scene.share: [0, 0.25, 0.5, 0.75, 1]
frames: 2

columns:
  relative_cycles: cycles / last(cycles, scene.share)
  instructions_per_warp: warp_instructions / count('core.pixel_warps_launched')
plots:
  - {x: scene.share, y: cycles}

figures:
  - {what: "Relative cycles with HLSL &&, cheap condition always false", expected: 100%, ours: 100 * relative_cycles, unit: "%", where: "code == 'HLSL &&' and scene.share == 0"}
  - {what: "Relative cycles with nested ifs, cheap condition always false", expected: Near 0%, ours: 100 * relative_cycles, unit: "%", where: "code == 'HLSL nested if' and scene.share == 0"}
explanation: >
  Before HLSL 2021, `&&` is an ordinary binary operator, so the expensive call executes before any branch. In GLSL, `&&`
  short-circuits and compiles to a branch. The remaining cycles are spent filling the render target.

checks:
  - that: The cycle count of HLSL && is independent of the left operand
    holds: relative_cycles > 0.95
    where: code == 'HLSL &&'
  - that: Nested ifs and GLSL && skip the expensive condition
    holds: relative_cycles < 0.25
    where: code != 'HLSL &&' and scene.share == 0
  - that: All three variants render the same image
    holds: picture == first(picture, code)
small:
  set: {sms: 1, scene.size: 128}
  grid: {scene.share: [0, 1]}
# Use the short-circuiting GLSL shader for all three variants.
mechanism_off: {scene.shader: costly-test.frag}

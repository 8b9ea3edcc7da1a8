title: fp16 precision artefacts and their fixes
about: >
  Four `mediump` computations run in original and rewritten form: an average whose sum exceeds 65,504; an angle that has
  grown to 3,000; a position 100 units from the origin; and an angle from 0 to 2π, which leaves the sign bit unused. The
  shader also computes each result in fp32, and a query counts how many of 20 fractional bits match.
expected: >
  Results follow IEEE rounding without reassociation, so each artefact is visible in the image and the rewrite removes
  it. Using the sign bit gains one bit of precision.

scenes: scenes/half-artefacts.yaml
config: tegra-x1
set:
  scene.size: 192
  compiler.relaxed_cost_model: false  # The cost model would keep these short scalar computations in fp32.
grid:
  scene.fault: [sum, angle, origin, sign_bit]
  code:
    cases:
      as written: {scene.rewritten: "false"}
      rewritten: {scene.rewritten: "true"}
frames: 1

columns:
  correct_bits: 20 - query('wrong_bits') / scene.size ** 2
  bits_gained: correct_bits - first(correct_bits, code)
show: [correct_bits, bits_gained]
plots:
  - {x: scene.fault, y: correct_bits, kind: bars, unit: "correct bits, mean over all pixels"}
pictures:
  - {file: frame.png, caption: The sum overflows to infinity (magenta), where: "scene.fault == 'sum' and code == 'as written'"}
  - {file: frame.png, caption: The angle is quantized to steps of 2, where: "scene.fault == 'angle' and code == 'as written'"}
  - {file: frame.png, caption: Positions are quantized to 1/16, where: "scene.fault == 'origin' and code == 'as written'"}
  - {file: frame.png, caption: "Error x 512, range 0 to 2π", where: "scene.fault == 'sign_bit' and code == 'as written'"}
  - {file: frame.png, caption: Each term is scaled before the sum, where: "scene.fault == 'sum' and code == 'rewritten'"}
  - {file: frame.png, caption: The angle is wrapped before conversion, where: "scene.fault == 'angle' and code == 'rewritten'"}
  - {file: frame.png, caption: The origin is at the centre, where: "scene.fault == 'origin' and code == 'rewritten'"}
  - {file: frame.png, caption: "Error x 512, range -π to π", where: "scene.fault == 'sign_bit' and code == 'rewritten'"}

figures:
  - {what: Scaling each term, expected: No overflow, ours: bits_gained, unit: bits gained, where: "scene.fault == 'sum' and code == 'rewritten'"}
  - {what: Wrapping the angle, expected: No banding, ours: bits_gained, unit: bits gained, where: "scene.fault == 'angle' and code == 'rewritten'"}
  - {what: Moving the origin, expected: No banding, ours: bits_gained, unit: bits gained, where: "scene.fault == 'origin' and code == 'rewritten'"}
  - {what: Using the sign bit, expected: 1 bit, ours: bits_gained, unit: bits gained, where: "scene.fault == 'sign_bit' and code == 'rewritten'"}
explanation: >
  Each operation rounds to fp16 in source order. The compiler neither distributes the scale factor over the sum nor
  simplifies `(centre + offset) - centre`, because either transformation would change the result.

checks:
  - that: Each of the first three rewrites gains at least three bits
    holds: bits_gained > 3
    where: code == 'rewritten' and scene.fault != 'sign_bit'
  - that: Using the sign bit gains one bit
    holds: near(bits_gained, 1, 0.1)
    where: code == 'rewritten' and scene.fault == 'sign_bit'
small:
  set: {scene.size: 48}
# Compute mediump in fp32.
mechanism_off: {compiler.relaxed_as_half: false}

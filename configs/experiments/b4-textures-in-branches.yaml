title: Texture reads inside a branch
about: >
  A branch that one fifth of the pixels take contains four texture reads. The reads use implicit derivatives (with and
  without `[[branch]]`), explicit gradients computed before the branch, or an explicit mip level. The chip is a GTX 980
  reduced to two SMs.
expected: >
  Implicit derivatives either force flattening or give incorrect results. Explicit gradients allow the reads to be
  skipped.

scenes: scenes/decals.yaml
set: {gpcs: 1, sms: 2}
grid:
  read:
    cases:
      implicit: {scene.read: implicit}
      implicit, forced: {scene.read: implicit, scene.hint: "[[branch]]"}
      gradients: {scene.read: gradients}
      level: {scene.read: level}
frames: 2

columns:
  relative_cycles: cycles / cycles[read == 'implicit']
  reads_per_warp: count('core.texture_instructions') / count('core.pixel_warps_launched')
  image_matches: picture == picture[read == 'implicit']
plots:
  - {x: read, y: [relative_cycles, reads_per_warp], kind: bars}
pictures:
  - {file: frame.png, caption: "Implicit derivatives, flattened", where: read == 'implicit'}
  - {file: frame.png, caption: "Forced branch: the disc edges sample an incorrect mip level", where: "read == 'implicit, forced'"}
  - {file: frame.png, caption: "Explicit gradients, with a branch", where: read == 'gradients'}

figures:
  - {what: "Reads per warp, implicit derivatives", expected: All 4, ours: reads_per_warp, where: read == 'implicit'}
  - {what: "Reads per warp, explicit gradients or level", expected: Only inside the discs, ours: reads_per_warp, where: "read == 'gradients' or read == 'level'"}
  - {what: Relative cycles with explicit gradients, expected: Below 1x, ours: relative_cycles, unit: x, where: read == 'gradients'}
explanation: >
  A derivative is the difference between lanes of a quad, so the compiler flattens the `if` to keep all four lanes
  active. `[[branch]]` overrides this decision and produces a warning. Lanes outside a disc then do not compute their
  texture coordinates, so the other lanes of the quad derive the level of detail from stale register values.

checks:
  - that: "With implicit derivatives, every warp executes all reads"
    holds: reads_per_warp == 4
    where: read == 'implicit'
  - that: Forcing the branch changes the image
    holds: not image_matches
    where: read == 'implicit, forced'
  - that: "With explicit gradients or level, reads are skipped and the image is unchanged"
    holds: reads_per_warp < 2 and relative_cycles < 0.8 and image_matches
    where: read == 'gradients' or read == 'level'
small:
  set: {sms: 1, scene.size: 128}
# Flatten the branch in every variant.
mechanism_off: {scene.hint: "[[flatten]]"}

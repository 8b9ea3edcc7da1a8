title: Occlusion queries
about: >
  A GTX 980 renders a wall and eight spheres of 32,000 triangles each. In the first variant, every sphere is drawn
  unconditionally. In the second, its bounding box is drawn in an occlusion query, and the GPU predicates the sphere on
  the result. In the third, the host also waits for each result.
expected: Occluded objects are skipped. Waiting for a query result adds latency.

scenes: scenes/occlusion.yaml
frames: 2
grid:
  balls: {cases: {hidden: {scene.z: 0.5}, visible: {scene.z: -0.5}}}
  method:
    cases:
      no query: {}
      the GPU waits: {scene.each: [$begin, draw: $box, end_query, $if_visible]}
      the host waits: {scene.each: [$begin, draw: $box, end_query, wait, $if_visible]}

columns:
  relative_time: microseconds / first(microseconds, method)
  skipped_draws: count('front_end.draws_skipped')
  wait_per_query: (microseconds - first(microseconds, method)) / 8
show: [microseconds, triangles, skipped_draws, relative_time]
plots:
  - {x: method, y: microseconds, kind: bars}
pictures:
  - {file: frame.png, caption: Spheres in front of the wall, where: balls == 'visible'}

figures:
  - {what: Occluded spheres skipped, expected: All 8, ours: skipped_draws, where: &hidden balls == 'hidden' and method != 'no query'}
  - {what: Relative frame time with occluded spheres, expected: Below 1x, ours: relative_time, unit: x, where: &gpu balls == 'hidden' and method == 'the GPU waits'}
  - {what: Overhead per query when the GPU waits, expected: Above 0, ours: wait_per_query, unit: µs, where: balls == 'visible' and method == 'the GPU waits'}
  - {what: Overhead per query when the host waits, expected: Higher than when the GPU waits, ours: wait_per_query, unit: µs, where: &host balls == 'visible' and method == 'the host waits'}
explanation: >
  Z-cull already eliminates the pixel work of an occluded sphere, and the query also eliminates its vertex work. The
  result is available only after the bounding box has left the pipeline, so the pipeline drains before each sphere. A
  wait on the host adds two transfers over the host link and one submission.

checks:
  - {that: Occluded spheres are skipped, holds: skipped_draws == 8, where: *hidden}
  - {that: Skipping occluded spheres reduces the frame time, holds: relative_time < 0.7, where: *gpu}
  - {that: "Visible spheres are drawn, and the queries increase the frame time", holds: skipped_draws == 0 and relative_time > 1.03, where: balls == 'visible' and method != 'no query'}
  - {that: Waiting on the host is slower than waiting on the GPU, holds: "relative_time > 1.2 * previous(relative_time, method)", where: *host}
  - {that: The image is unchanged, holds: "picture == first(picture, method)"}
small:
  set: {scene.size: 64, scene.detail: 64, gpcs: 1}
  where: balls == 'visible' or method != 'the host waits'
# Make the bounding boxes always pass the depth test.
mechanism_off: {scene.box_test: always}

title: Small draws, flushes and waits
about: >
  A frame has 512 draws of a few pixels each. After each batch of draws, the host flushes, flushes and waits for
  completion, or also reads back the render target.
expected: Such frames are driver-bound, and the GPU pipeline drains at each synchronization.

scenes: scenes/many-draws.yaml
frames: 3
grid:
  sync:
    cases:
      flush: {scene.sync: flush}
      wait: {scene.sync: wait}
      read back: {scene.sync: {read_back: target}}
  draws_per_batch:
    cases:
      2: {scene.draws: 2, scene.batches: 256}
      8: {scene.draws: 8, scene.batches: 64}
      32: {scene.draws: 32, scene.batches: 16}
      128: {scene.draws: 128, scene.batches: 4}
      512: {scene.draws: 512, scene.batches: 1}

columns:
  ns_per_draw: 1000 * microseconds / (scene.draws * scene.batches)
  host_busy: count('channel.cpu_time') / (1e6 * microseconds)
  gpu_starved: count('front_end.command_wait_cycles') / cycles
  us_per_sync: (microseconds - microseconds[sync == 'flush']) / scene.batches
show: [microseconds, ns_per_draw, host_busy, gpu_starved, us_per_sync]
plots:
  - {x: draws_per_batch, y: ns_per_draw, log: xy}

figures:
  - {what: Host busy time with flushes only, expected: 100% of the frame, ours: 100 * host_busy, unit: "%", where: &flush sync == 'flush'}
  - {what: Time per draw at 512 draws per flush, expected: The driver time per draw, ours: ns_per_draw, unit: ns, where: sync == 'flush' and draws_per_batch == 512}
  - {what: Time per draw at 2 draws per flush, expected: Much higher, ours: ns_per_draw, unit: ns, where: sync == 'flush' and draws_per_batch == 2}
  - {what: Overhead per wait, expected: One pipeline drain, ours: us_per_sync, unit: µs, where: sync == 'wait' and draws_per_batch == 8}
  - {what: Overhead per read-back, expected: One pipeline drain and one copy, ours: us_per_sync, unit: µs, where: sync == 'read back' and draws_per_batch == 8}
explanation: >
  The host takes longer to encode such a draw than the GPU takes to execute it, and each flush adds the operating
  system's submission time. The `driver` parameters set these times and are estimates. A wait blocks the host until the
  pipeline is empty, and the GPU is then idle while the host builds the next batch, so host and GPU time are serialized
  instead of overlapped.

checks:
  - {that: The host is the bottleneck and the GPU is starved, holds: 0.8 < host_busy < 1.01 and gpu_starved > 0.5, where: *flush}
  - {that: Frequent flushes increase the time per draw, holds: "first(ns_per_draw, draws_per_batch) > 3 * last(ns_per_draw, draws_per_batch)", where: *flush}
  - {that: Each wait adds a pipeline drain, holds: us_per_sync > 1, where: sync == 'wait'}
  - {that: A read-back costs more than a wait, holds: "us_per_sync > us_per_sync[sync == 'wait']", where: sync == 'read back'}
small:
  grid:
    draws_per_batch:
      cases:
        2: {scene.draws: 2, scene.batches: 4}
        64: {scene.draws: 64, scene.batches: 1}
mechanism_off: {driver.queued_beforehand: true}

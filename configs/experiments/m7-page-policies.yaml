title: DRAM page policies
about: >
  A GeForce4 Ti 4600 uses an open-page, closed-page or predictive policy. In the first two workloads, one quad reads a
  chain of texels within one DRAM row or across rows. In the third, many pixels read scattered texels concurrently. The
  fourth is a complete textured frame.
expected: Predictive auto-precharge reduces the latency of a row change from up to 10 clocks to 2 or 3.

config: geforce4-ti4600
set: {scene: scenes/texel-chain.yaml}
frames: 1
grid:
  work:
    cases:
      same row: {scene.step: [8, 0], scene.last: 15, texture.cache.size: 128, texture.cache.ways: 1, dram.timing.refi: 0}
      new rows: &row_stride {scene.step: [389, 613], dram.timing.refi: 0}
      many at once: {<<: *row_stride, scene.size: 64, scene.links: 16}
      frame: {scene: scenes/textured-layers.yaml}
  dram.page_policy: [open, closed, predictive]

columns:
  row_latency: (count('dram.read_latency_clocks') - count('dram.bus_read_clocks')) / count('dram.reads') - 4 - 1
  relative_time: cycles / first(cycles, dram.page_policy)
  correct_predictions: count('dram.right_*_guesses')
  mispredictions: count('dram.wrong_*_guesses')
plots:
  - {x: work, y: row_latency, kind: bars, unit: DRAM clocks, where: work == 'same row' or work == 'new rows'}
  - {x: work, y: relative_time, kind: bars}

figures:
  - {what: "Row change, open page", expected: Up to 10 clocks, ours: row_latency, unit: clocks, where: &open work == 'new rows' and dram.page_policy == 'open'}
  - {what: "Row change, predictive", expected: 2 or 3 clocks, ours: row_latency, unit: clocks, where: &change work == 'new rows' and dram.page_policy == 'predictive'}
  - {what: "Same row, closed page", expected: One activate, ours: row_latency, unit: clocks, where: work == 'same row' and dram.page_policy == 'closed'}
  - {what: "Same row, predictive", expected: 0 clocks, ours: row_latency, unit: clocks, where: &same work == 'same row' and dram.page_policy == 'predictive'}
  - {what: "Frame time, predictive relative to open page", expected: Below 1x, ours: relative_time, unit: x, where: work == 'frame' and dram.page_policy == 'predictive'}
explanation: >
  `row_latency` is the read latency minus CL (4 clocks), the data transfer and one clock in the queue. Refresh is
  disabled for the texel chains, because the single quad reads so rarely that refresh would close most rows. If another
  row is open, a row change needs a precharge (4 clocks) and an activate (3 clocks). It takes 10 clocks or more only if
  that row was just activated or written. The predictive policy precharges in advance, but keeps rows open that are
  accessed again. A heavily loaded controller benefits little, because the next access is already in its queue and the
  row change overlaps transfers from other banks.

checks:
  - {that: "With open pages, a row change needs a precharge and an activate", holds: 6 < row_latency < 10, where: *open}
  - {that: "With prediction, a row change needs only an activate", holds: 2 < row_latency < 4, where: *change}
  - {that: The predictive policy keeps a reused row open, holds: "row_latency < row_latency[dram.page_policy == 'closed'] / 2", where: *same}
small:
  where: work == 'new rows' and dram.page_policy != 'closed' or work == 'same row' and dram.page_policy != 'open' or work == 'frame' and dram.page_policy != 'closed'
mechanism_off: {dram.page_policy: open}

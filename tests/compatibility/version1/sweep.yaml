scenes: [scenes/quad.yaml]
config: geforce4-mx460
frames: 2
grid:
  clock: {from: 200, to: 400, step: 200}
columns:
  cost: clock * most('rop.busy_cycles') / count('raster.busy_cycles')
pareto: {minimize: [microseconds, cost]}

# The dispatch costs and the workgroup distributor of the H100 and H200.
front_end:
  dispatch_cycles: 2000             # measured: compute.chain32, minus the command decode time
  dispatch_barrier_cycles: 4230     # measured: compute.sequence, minus the dispatch, its workgroup and the stores that it hides
workgroup_distributor:
  rate: 0.85                        # measured: compute.launch-rate
  finished: {latency: 112}          # measured: half of compute.turnaround

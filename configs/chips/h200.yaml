# An H200: the chip of h100, with six stacks of HBM3e and the L2 slices that belong to them. No value was measured on an
# H200, except for the cost of a barrier.
include: [h100, hbm3e-6400]
memory:
  partitions: 94                          # published: 4,800 GB/s and 141 GiB both equal 94 of the 96 channels
  l2: {size: 652 KiB, reference_size: 652 KiB}  # published: 60 MiB
front_end: {dispatch_barrier_cycles: 2520}  # measured: a small dispatch and its barrier take 5,590 cycles, not 7,300

# One 64-bit HBM3E channel, with both its pseudo channels, as on the H200. A stack has 16 channels and eight 24 Gb dies.
# Published: the data clock of 3201 MHz, and the capacity.
# Estimated: the timings, which are those of HBM3.
include: hbm3-5238
dram:
  data_rate: 6402
  rows: 24576
  timing:
    ccd_l: [4, 2.49 ns]

# One 64-bit HBM3 channel, with both its pseudo channels, as on the H100. A stack has 16 channels.
# Published: the data clock of 2619 MHz.
# Measured: tFAW, from the H100's rate of random reads.
include: hbm3-5200
dram:
  data_rate: 5238
  pseudo_channels: 2
  timing:
    faw: 19 ns
energy: {partition_power: 0.2}  # estimated

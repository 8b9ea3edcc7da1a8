# One 32-bit channel of 1 Gb GDDR5, as on the GeForce GTX 480.
# Published: data rate, bus width, burst length and bank count. The timings from cl to wtr_l are from GPGPU-Sim's GTX
# 480 configuration, which gives them in 924 MHz clocks.
# Estimated: the other timings and the bus turnaround, which are typical of GDDR5.
include: gddr5-7000
dram:
  data_rate: 3696
  rows: 4096
  timing:
    cl: 12.98 ns
    cwl: 4.32 ns
    rcd_read: 12.98 ns
    rcd_write: 12.98 ns
    rp: 12.98 ns
    ras: 30.3 ns
    wr: 12.98 ns
    rrd_s: 6.49 ns
    rrd_l: 6.49 ns
    wtr_s: 5.4 ns
    wtr_l: 5.4 ns
    rfc: 65 ns
    refi: 3.9 us

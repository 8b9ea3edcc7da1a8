# One 32-bit channel of 4 Gb GDDR5, as on the GeForce GTX 980. These values are also the defaults.
# Published: data rate, bus width, burst length, bank count and tCCD.
# Estimated: the other timings, which are typical of GDDR5.
dram:
  data_rate: 7000
  beats_per_clock: 4
  bus_bits: 32
  burst_length: 8
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 4
  banks_per_group: 4
  rows: 16384
  row_bytes: 2 KiB
  command_bus: {split: false, activate_clocks: 1, column_clocks: 1, precharge_clocks: 1}
  refresh: all-bank
  banks_per_refresh: 1
  timing:
    cl: 11.4 ns
    cwl: 3.42 ns
    rcd_read: 12 ns
    rcd_write: 10 ns
    rp: 12 ns
    ras: 28 ns
    rtp: [2, 1.14 ns]
    wr: 12 ns
    ccd_s: 2
    ccd_l: 3
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 0
    rrd_s: 5.5 ns
    rrd_l: 5.5 ns
    wtr_s: 5 ns
    wtr_l: 5 ns
    faw: 23 ns
    aw32: 184 ns
    ppd: 1 ns
    rtrs: 2
    rfc: 110 ns
    rfc_pb: 0
    rrefd: 0
    pbr2pbr: 0
    refi: 1.9 us
energy:  # estimated
  dram_byte: 150
  dram_activate: 2000
  dram_refresh: 4000
  dram_standby: 0.02
  dram_active: 0.008
  partition_power: 1
area: {dram_pin: 0.13}  # estimated

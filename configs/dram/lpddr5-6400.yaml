# One 16-bit channel of 8 Gb LPDDR5-6400, in bank group mode.
# Published (JESD209-5, via Ramulator 2): all values except ccd_mw. Estimated: ccd_mw.
# The standard adds one clock to tWR, and two to tWTR_L, which are included here.
dram:
  data_rate: 6400
  beats_per_clock: 8
  bus_bits: 16
  burst_length: 16
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 4
  banks_per_group: 4
  rows: 32768
  row_bytes: 2 KiB
  command_bus: {split: false, activate_clocks: 2, column_clocks: 1, precharge_clocks: 1}
  refresh: per-bank
  banks_per_refresh: 2
  timing:
    cl: 21.25 ns
    cwl: 11.25 ns
    rcd_read: [2, 18 ns]
    rcd_write: [2, 18 ns]
    rp: [2, 18 ns]
    ras: [3, 42 ns]
    rtp: [4, 7.5 ns]
    wr: 36.25 ns
    ccd_s: 2
    ccd_l: 4
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 16
    rrd_s: [2, 5 ns]
    rrd_l: [2, 5 ns]
    wtr_s: [4, 6.25 ns]
    wtr_l: [6, 14.5 ns]
    faw: 20 ns
    aw32: 0
    ppd: 2
    rtrs: 2
    rfc: 210 ns
    rfc_pb: 120 ns
    rrefd: 7.5 ns
    pbr2pbr: 90 ns
    refi: 3.906 us
energy:  # estimated
  dram_byte: 55
  dram_activate: 1400
  dram_refresh: 10000
  dram_standby: 0.003
  dram_active: 0.002
  partition_power: 0.04
area: {dram_pin: 0.07}  # estimated

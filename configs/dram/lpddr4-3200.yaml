# Two 16-bit 8 Gb LPDDR4-3200 channels, operated as one 32-bit channel. The Tegra X1 has two such pairs.
# Published: data rate, bus width, burst length, bank count, command lengths, tCCD and tCCDMW.
# Estimated: the other timings, which are typical of the speed grade.
dram:
  data_rate: 3200
  beats_per_clock: 2
  bus_bits: 32
  burst_length: 16
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 1
  banks_per_group: 8
  rows: 65536
  row_bytes: 4 KiB
  command_bus: {split: false, activate_clocks: 4, column_clocks: 4, precharge_clocks: 2}
  refresh: all-bank
  banks_per_refresh: 1
  timing:
    cl: 17.5 ns
    cwl: 8.75 ns
    rcd_read: [4, 18 ns]
    rcd_write: [4, 18 ns]
    rp: [4, 18 ns]
    ras: [3, 42 ns]
    rtp: [8, 7.5 ns]
    wr: [6, 18 ns]
    ccd_s: 8
    ccd_l: 8
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 32
    rrd_s: [4, 10 ns]
    rrd_l: [4, 10 ns]
    wtr_s: [8, 10 ns]
    wtr_l: [8, 10 ns]
    faw: 40 ns
    aw32: 0
    ppd: 4
    rtrs: 5 ns
    rfc: 280 ns
    rfc_pb: 140 ns
    rrefd: [4, 10 ns]
    pbr2pbr: 90 ns
    refi: 3.904 us
energy:  # estimated
  dram_byte: 70
  dram_activate: 3000
  dram_refresh: 24000
  dram_standby: 0.004
  dram_active: 0.003
  partition_power: 0.05
area: {dram_pin: 0.06}  # estimated

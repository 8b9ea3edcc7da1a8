# One 16-bit channel of 8 Gb GDDR6 at 1.35 V. A chip has two such channels.
# Published (JESD250 and Samsung's K4Z80325BC, via Ramulator 2): all values except cwl. Estimated: cwl.
dram:
  data_rate: 14000
  beats_per_clock: 8
  bus_bits: 16
  burst_length: 16
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 4
  banks_per_group: 4
  rows: 16384
  row_bytes: 2 KiB
  command_bus: {split: false, activate_clocks: 1, column_clocks: 1, precharge_clocks: 1}
  refresh: per-bank
  banks_per_refresh: 1
  timing:
    cl: 13.7 ns
    cwl: 3.42 ns
    rcd_read: 15 ns
    rcd_write: 9 ns
    rp: 15 ns
    ras: 30 ns
    rtp: [4, 2.28 ns]
    wr: 15 ns
    ccd_s: 2
    ccd_l: 4
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 0
    rrd_s: [2, 4 ns]
    rrd_l: [2, 4 ns]
    wtr_s: 5.14 ns
    wtr_l: 6.28 ns
    faw: [8, 16 ns]
    aw32: 0
    ppd: 1
    rtrs: 5
    rfc: 120 ns
    rfc_pb: 60 ns
    rrefd: [2, 8 ns]
    pbr2pbr: [2, 8 ns]
    refi: 1.9 us
energy:  # estimated
  dram_byte: 105
  dram_activate: 1500
  dram_refresh: 3000
  dram_standby: 0.014
  dram_active: 0.005
  partition_power: 0.8
area: {dram_pin: 0.15}  # estimated

# One 64-bit rank of eight 8 Gb x8 DDR4-3200 chips, CL 22.
# Published: all values except rtrs, from DRAMsim3's DDR4_8Gb_x8_3200 at 1600 MHz. Estimated: rtrs.
dram:
  data_rate: 3200
  beats_per_clock: 2
  bus_bits: 64
  burst_length: 8
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 4
  banks_per_group: 4
  rows: 65536
  row_bytes: 8 KiB
  command_bus: {split: false, activate_clocks: 1, column_clocks: 1, precharge_clocks: 1}
  refresh: all-bank
  banks_per_refresh: 1
  timing:
    cl: 13.75 ns
    cwl: 10 ns
    rcd_read: 13.75 ns
    rcd_write: 13.75 ns
    rp: 13.75 ns
    ras: 32.5 ns
    rtp: [4, 7.5 ns]
    wr: 15 ns
    ccd_s: 4
    ccd_l: [5, 5 ns]
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 0
    rrd_s: [4, 2.5 ns]
    rrd_l: [4, 4.9 ns]
    wtr_s: [2, 2.5 ns]
    wtr_l: [4, 7.5 ns]
    faw: 21 ns
    aw32: 0
    ppd: 0
    rtrs: 2
    rfc: 350 ns
    rfc_pb: 0
    rrefd: 0
    pbr2pbr: 0
    refi: 7.8 us
energy:  # estimated
  dram_byte: 150
  dram_activate: 9000
  dram_refresh: 70000
  dram_standby: 0.012
  dram_active: 0.005
  partition_power: 0.5
area: {dram_pin: 0.07}  # estimated

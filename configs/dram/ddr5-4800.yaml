# One 32-bit sub-channel with one rank of four 16 Gb x8 DDR5-4800B chips, CL 40. A module has two sub-channels.
# Published (JESD79-5, via Ramulator 2): all values except rtrs. Estimated: rtrs.
# Same-bank refresh needs the fine-granularity mode, so rfc and refi are tRFC2 and tREFI2.
dram:
  data_rate: 4800
  beats_per_clock: 2
  bus_bits: 32
  burst_length: 16
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 8
  banks_per_group: 4
  rows: 65536
  row_bytes: 4 KiB
  command_bus: {split: false, activate_clocks: 2, column_clocks: 2, precharge_clocks: 1}
  refresh: per-bank
  banks_per_refresh: 8
  timing:
    cl: 16.66 ns
    cwl: 15.83 ns
    rcd_read: 16 ns
    rcd_write: 16 ns
    rp: 16 ns
    ras: 32 ns
    rtp: [12, 7.5 ns]
    wr: 30 ns
    ccd_s: 8
    ccd_l: [8, 5 ns]
    ccd_l_wr: [16, 10 ns]
    ccd_r: 0
    ccd_mw: 0
    rrd_s: [8, 3.33 ns]
    rrd_l: [8, 5 ns]
    wtr_s: [4, 2.5 ns]
    wtr_l: [16, 10 ns]
    faw: [32, 13.33 ns]
    aw32: 0
    ppd: 2
    rtrs: 4
    rfc: 160 ns
    rfc_pb: 130 ns
    rrefd: 30 ns
    pbr2pbr: 130 ns
    refi: 1.95 us
energy:  # estimated
  dram_byte: 115
  dram_activate: 4000
  dram_refresh: 10000
  dram_standby: 0.012
  dram_active: 0.004
  partition_power: 0.3
area: {dram_pin: 0.07}  # estimated

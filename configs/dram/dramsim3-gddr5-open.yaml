# DRAMsim3's GDDR5_8Gb_x32 on a 64-bit bus, for validation against DRAMsim3. The values are not from a data sheet.
dram:
  data_rate: 5997
  beats_per_clock: 4
  bus_bits: 64
  burst_length: 8
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 1
  banks_per_group: 16
  rows: 16384
  row_bytes: 8 KiB
  command_bus: {split: false, activate_clocks: 1, column_clocks: 1, precharge_clocks: 1}
  refresh: all-bank
  banks_per_refresh: 1
  timing:
    cl: 16 ns
    cwl: 4.66 ns
    rcd_read: 16 ns
    rcd_write: 13.3 ns
    rp: 16 ns
    ras: 37.3 ns
    rtp: 3.33 ns
    wr: 16 ns
    ccd_s: 2
    ccd_l: 2
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 0
    rrd_s: 6.67 ns
    rrd_l: 6.67 ns
    wtr_s: 6.67 ns
    wtr_l: 6.67 ns
    faw: 26.6 ns
    aw32: 240.1 ns
    ppd: 3.33 ns
    rtrs: 1
    rfc: 49.3 ns
    rfc_pb: 0
    rrefd: 0
    pbr2pbr: 0
    refi: 2534.6 ns
  mapping: row-bank-group-column
  bank_hash: false
  scheduler: fr-fcfs
  page_policy: open
  read_entries: 128 # With the write queue and the link, this totals DRAMsim3's 192 entries.
  write_entries: 62
  drain_start: 0.875 # The default, which drains 47 writes at a time; DRAMsim3 drains 32.
  drain_stop: 0.13 # Leaves 8 writes queued, as DRAMsim3 does.
  link: {depth: 2, latency: 1}
energy:  # estimated
  dram_byte: 150
  dram_activate: 4000
  dram_refresh: 8000
  dram_standby: 0.02
  dram_active: 0.008
  partition_power: 2
area: {dram_pin: 0.13}  # estimated

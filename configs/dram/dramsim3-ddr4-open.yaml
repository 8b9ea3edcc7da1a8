# DRAMsim3's DDR4_8Gb_x8_3200 with one rank, for validation against DRAMsim3. The clock period is 0.63 ns.
dram:
  data_rate: 3174.6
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
    cl: 13.8 ns
    cwl: 10.08 ns
    rcd_read: 13.8 ns
    rcd_write: 13.8 ns
    rp: 13.8 ns
    ras: 32.7 ns
    rtp: 7.56 ns
    wr: 15.1 ns
    ccd_s: 4
    ccd_l: [5, 5.04 ns]
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 0
    rrd_s: 2.52 ns
    rrd_l: 5.04 ns
    wtr_s: 2.52 ns
    wtr_l: 7.56 ns
    faw: 21.4 ns
    aw32: 0
    ppd: 1
    rtrs: 1
    rfc: 352.8 ns
    rfc_pb: 0
    rrefd: 0
    pbr2pbr: 0
    refi: 7862.4 ns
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
  dram_activate: 9000
  dram_refresh: 70000
  dram_standby: 0.012
  dram_active: 0.005
  partition_power: 0.5
area: {dram_pin: 0.07}  # estimated

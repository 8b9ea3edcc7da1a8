# One 64-bit pseudo channel of HBM2. A stack has 16; `pseudo_channels: 2` gives an entire channel.
# Published: data rate, bus width, burst length, bank count, row size, command lengths and tCCD.
# Estimated: the other timings, which are typical of HBM2.
dram:
  data_rate: 2000
  beats_per_clock: 2
  bus_bits: 64
  burst_length: 4
  pseudo_channels: 1
  ranks: 1
  stack_ids: 1
  bank_groups: 4
  banks_per_group: 4
  rows: 16384
  row_bytes: 1 KiB
  command_bus: {split: true, activate_clocks: 2, column_clocks: 1, precharge_clocks: 1}
  refresh: per-bank
  banks_per_refresh: 1
  timing:
    cl: 14 ns
    cwl: 4 ns
    rcd_read: 14 ns
    rcd_write: 12 ns
    rp: 14 ns
    ras: 33 ns
    rtp: 4 ns
    wr: 16 ns
    ccd_s: 2
    ccd_l: 4
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 0
    rrd_s: 4 ns
    rrd_l: 6 ns
    wtr_s: 6 ns
    wtr_l: 8 ns
    faw: 16 ns
    aw32: 0
    ppd: 0
    rtrs: 2
    rfc: 260 ns
    rfc_pb: 160 ns
    rrefd: 8 ns
    pbr2pbr: 8 ns
    refi: 3.9 us
energy:  # estimated
  dram_byte: 68
  dram_activate: 900
  dram_refresh: 1800
  dram_standby: 0.008
  dram_active: 0.002
  partition_power: 0.08
area: {dram_pin: 0.012}  # estimated

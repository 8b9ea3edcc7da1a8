# One 32-bit channel of 4M x 32 graphics DDR from 2002 with two ranks, as on the GeForce4 Ti 4600.
# Published: data rate, bus width, an activate latency of 2 or 3 clocks, and a row change of up to 10 clocks.
# Estimated: all other values.
dram:
  data_rate: 650
  beats_per_clock: 2
  bus_bits: 32
  burst_length: 4
  pseudo_channels: 1
  ranks: 2
  stack_ids: 1
  bank_groups: 1
  banks_per_group: 4
  rows: 4096
  row_bytes: 1 KiB
  command_bus: {split: false, activate_clocks: 1, column_clocks: 1, precharge_clocks: 1}
  refresh: all-bank
  banks_per_refresh: 1
  timing:
    cl: 12.3 ns
    cwl: 3.07 ns
    rcd_read: 9.2 ns
    rcd_write: 6.15 ns
    rp: 12.3 ns
    ras: 27.6 ns
    rtp: 6.15 ns
    wr: 9.2 ns
    ccd_s: 1
    ccd_l: 1
    ccd_l_wr: 0
    ccd_r: 0
    ccd_mw: 0
    rrd_s: 6.15 ns
    rrd_l: 6.15 ns
    wtr_s: 6.15 ns
    wtr_l: 6.15 ns
    faw: 0
    aw32: 0
    ppd: 0
    rtrs: 1
    rfc: 50 ns
    rfc_pb: 0
    rrefd: 0
    pbr2pbr: 0
    refi: 7.8 us
energy:  # estimated
  dram_byte: 500
  dram_activate: 12000
  dram_refresh: 24000
  dram_standby: 0.15
  dram_active: 0.05
  partition_power: 0.25
area: {dram_pin: 0.13}  # estimated

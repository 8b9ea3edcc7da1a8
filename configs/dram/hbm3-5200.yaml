# One 32-bit pseudo channel of HBM3. A stack has 32 pseudo channels and eight 16 Gb dies, so each pseudo channel has two
# stack IDs with 16 banks each. Command lengths are rounded up from 1.5 and 0.5 clocks.
# Published (JESD238, via Ramulator 2): bus width, burst length, bank and row counts, tCCD_S, tCCD_L, the refresh
# timings and the read-to-write turnaround.
# Estimated: the data rate and the other timings.
dram:
  data_rate: 5200
  beats_per_clock: 4
  bus_bits: 32
  burst_length: 8
  pseudo_channels: 1
  ranks: 1
  stack_ids: 2
  bank_groups: 4
  banks_per_group: 4
  rows: 16384
  row_bytes: 1 KiB
  command_bus: {split: true, activate_clocks: 2, column_clocks: 1, precharge_clocks: 1}
  refresh: per-bank
  banks_per_refresh: 1
  timing:
    cl: 15.38 ns
    cwl: 4.6 ns
    rcd_read: 14 ns
    rcd_write: 10 ns
    rp: 14 ns
    ras: 29 ns
    rtp: 3.84 ns
    wr: 16 ns
    ccd_s: 2
    ccd_l: [4, 2.5 ns]
    ccd_l_wr: 0
    ccd_r: 3
    ccd_mw: 0
    rrd_s: 2 ns
    rrd_l: 4 ns
    wtr_s: 4.6 ns
    wtr_l: 7.69 ns
    faw: 12 ns
    aw32: 0
    ppd: 0
    rtrs: 2.75 ns
    rfc: 350 ns
    rfc_pb: 200 ns
    rrefd: [3, 8 ns]
    pbr2pbr: [3, 8 ns]
    refi: 3.9 us
energy:  # estimated
  dram_byte: 62.6  # fitted to the board power of an H100
  dram_activate: 700
  dram_refresh: 1400
  dram_standby: 0.008
  dram_active: 0.002
  partition_power: 0.1
area: {dram_pin: 0.014}  # estimated

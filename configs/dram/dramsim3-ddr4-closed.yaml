# Same as dramsim3-ddr4-open, with an auto-precharge on every access.
include: dramsim3-ddr4-open
dram:
  page_policy: closed

# Same as dramsim3-gddr5-open, with an auto-precharge on every access.
include: dramsim3-gddr5-open
dram:
  page_policy: closed

# The full GK107 die. All values are published.
include: gtx680
gpcs: 1
rop: {count: 2}
memory: {partitions: 4}
dram: {data_rate: 5000}

# The full GM107 die. All values are published.
include: gtx980
gpcs: 1
sms: 5
sm: {shared_memory: {size: 64 KiB}}
binner: {enabled: true}
rop: {count: 2}
memory: {partitions: 4, l2: {size: 512 KiB}}
dram: {data_rate: 5400}

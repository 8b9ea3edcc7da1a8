# The full GK110 die. All values are published.
include: gtx680
gpcs: 5
sms: 3
sm: {fp64: {lanes: 64}}
rop: {count: 6}
memory: {partitions: 12, l2: {size: 128 KiB}}

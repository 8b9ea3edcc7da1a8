# The full GK106 die. All values are published.
include: gtx680
gpcs: 3
sms: [2, 2, 1]
rop: {count: 3}
memory: {partitions: 6}

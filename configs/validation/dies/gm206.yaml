# The full GM206 die. All values are published.
include: gtx980
gpcs: 2
binner: {enabled: true}
rop: {count: 4}
memory: {partitions: 4}

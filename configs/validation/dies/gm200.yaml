# The full GM200 die. All values are published.
include: gtx980
gpcs: 6
binner: {enabled: true}
rop: {count: 12}
memory: {partitions: 12}

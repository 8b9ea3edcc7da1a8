# The full GH100 die, with the SMs and the sixth HBM stack that the H100 disables. All values are published.
include: h100
sms: 18
memory: {partitions: 96}

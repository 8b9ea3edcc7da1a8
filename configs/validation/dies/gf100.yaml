# The full GF100 die, with the SM and the fp64 units that the GTX 480 disables. All values are published.
include: gtx480
sms: 4
sm: {fp64: {lanes: 16}}

# The GTX 980 has the full GM204 die.
include: gtx980
binner: {enabled: true}

# The GTX 680 has the full GK104 die.
include: gtx680

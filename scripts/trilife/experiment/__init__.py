"""`trilife experiment`: reproduces known GPU hardware effects with sweeps and checks."""

# A whole H100 80GB HBM3. It has the units and parameters of h100-graphics, and all 132 SMs.
include: h100-graphics
gpcs: 8                                   # published
sms: [16, 16, 16, 16, 16, 16, 18, 18]     # published: 132; their distribution differs between cards
graphics_gpcs: 1                          # measured
graphics_sms: 4                           # measured

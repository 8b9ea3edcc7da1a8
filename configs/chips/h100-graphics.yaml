# The graphics-capable part of an H100 80GB HBM3: one raster engine and four SMs. A "measured" comment in the included
# files names the probes from which the value is derived; see docs/validation.md. Parameters that are not listed have
# their default values, which are estimates.
include:
  - hopper/front-end.yaml
  - hopper/compute.yaml
  - hopper/geometry.yaml
  - hopper/sm.yaml
  - hopper/instructions.yaml
  - hopper/texture.yaml
  - hopper/pixels.yaml
  - hopper/memory.yaml
  - hopper/dram.yaml
  - hopper/power.yaml
clock: 1980 MHz                     # published
gpcs: 1                             # measured
sms: 4                              # measured

# The geometry stages of the H100 and H200.
distributor:
  rate: 0.97                        # measured: primitives.points-outside
  vertex_rate: 0.82                 # measured: vertices.*-attributes1
  batch_primitives: 32              # measured: vertex counts of primitives.points-outside
  batch_instances: 32               # measured: vertex counts of primitives.instances*
  task_warps: 1                     # measured: the SM of each evaluation warp
  patch_rate: 0.108                 # measured: tessellation.triangles1
polymorph:
  fetch_rate: 0.425                 # measured: vertices.*-attributes3
  vertex_outputs: {depth: 32}       # measured: resident vertex warps
  tessellation_rate: 0.5            # estimated
  domain_point_rate: 0.25           # measured: tessellation.quads4 to 64
  evaluation_warp_cycles: 64        # measured: tessellation.quads6 and triangles8
  geometry_rate: 0.216              # measured: geometry_shaders.emit3 to 24
  geometry_vertex_group: 4          # measured: geometry_shaders.emit3 to 9
  geometry_warp_cycles: 112         # measured: geometry_shaders.emit3 to 12
  geometry_width: 6.5               # measured: geometry_shaders.*-outputs*
  viewport_rate: 0.5                # estimated
  clip_cycles: 300                  # measured: triangles.near-plane
  varying_write_rate: 0.97          # measured: varyings.hidden*
  triangle_cycles: 8                # measured: varyings.smooth1 to 6
  gather_rate: 1.3333               # measured: varyings.smooth1 to 6
  gather_width: 8                   # measured: varyings.smooth1 to 6
  setup_rate: 0.5                   # measured: varyings.smooth7 to 20
  setup_width: 2                    # measured: varyings.smooth7 to 20
  plane_bytes: 18 KiB               # measured: resident pixel warps; varyings.chain*

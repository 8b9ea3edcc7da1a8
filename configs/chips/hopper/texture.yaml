# The texture unit of the H100 and H200.
texture:
  address_rate: 4                   # published
  gradient_rate: 2                  # measured: sampling.gradient
  fetch_quads: 2                    # measured: sampling.*-fetch
  tag_rate: 16                      # estimated: not a limit beside the bank conflicts
  banks: 16                         # measured: textures.stretched* and small-*
  miss_rate: 1                      # measured: textures.*-scale4-1 and scale8-1
  sector_rate: 4                    # estimated: not a limit beside the bank conflicts
  filter_rate: 4                    # published
  channel_bits: 64                  # measured: sampling.rgba32f*
  cache:
    size: 192 KiB                   # estimated: most of the published 256 KiB
    sector_bytes: 64                # measured: textures.*-scale4-1 and scale8-1
    miss_registers: 1024            # estimated: enough to hide the DRAM latency

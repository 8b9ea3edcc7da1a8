# Scatters partially covered 4x MSAA tiles, with late Z, over a render target that exceeds the pixel cache.
stimulus: {side: 32, scattered: true, samples: 4, coverage: 0.7, depth: late, tiles: 1024}

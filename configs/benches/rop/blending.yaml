# Blends into a render target that fits in the pixel cache.
stimulus: {side: 8, depth: none, blend: true, tiles: 2048}

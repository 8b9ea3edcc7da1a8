# Fine rasterization is the bottleneck.
stimulus: {triangles: 40, size: 512}

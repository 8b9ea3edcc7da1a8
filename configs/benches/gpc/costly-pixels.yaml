# Pixel shading on the SMs is the bottleneck.
stimulus: {triangles: 40, size: 128, fmas: 256}

# Triangle setup is the bottleneck.
stimulus: {triangles: 5000, size: 2, samples: 4}

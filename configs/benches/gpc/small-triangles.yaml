# Vertex processing and triangle setup are the bottleneck.
stimulus: {triangles: 4000, size: 6, back_share: 0.3}

# With triangles in random order, almost no vertices are reused, and a batch holds one third as many triangles.
stimulus: {shuffled: true}

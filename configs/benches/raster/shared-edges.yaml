# The edges of four triangles pass through pixel centres. Each of the 16 x 16 pixels is covered exactly once.
stimulus:
  corners: [8, 8, 264, 8, 136, 136,
            264, 8, 264, 264, 136, 136,
            264, 264, 8, 264, 136, 136,
            8, 264, 8, 8, 136, 136]

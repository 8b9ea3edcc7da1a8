# Tests eight layers at random depths with early Z.
stimulus: {side: 16, depth: early, tiles: 2048}

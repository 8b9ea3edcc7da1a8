# The threads of each warp diverge into four paths, which execute serially.
stimulus: {paths: 4, fmas: 8, warps: 256}

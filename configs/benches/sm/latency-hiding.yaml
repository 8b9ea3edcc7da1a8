# Too few warps are resident to hide the latency of dependent texture reads. Compare with --set sm.warps=64.
sm: {warps: 8}
stimulus: {chains: 1, textures: 2, roots: 1, warps: 128}

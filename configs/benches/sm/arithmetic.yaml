# The multiply-adds are independent, so the fp32 cores are the bottleneck.
stimulus: {chains: 8, fmas: 16, trips: 4}

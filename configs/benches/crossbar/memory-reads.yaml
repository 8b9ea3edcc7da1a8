# The response bandwidth of the client ports is the bottleneck.
stimulus: {network: memory, pattern: uniform, write_share: 0, bytes: 256, packets: 1000}

# Half of all requests target one partition and block the other requests.
stimulus: {network: memory, pattern: hot_spot, packets: 1000}

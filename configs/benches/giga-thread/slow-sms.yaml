# Slow SMs apply back-pressure to the primitive distributor.
stimulus: {batch_interval: 500, draws: 1, instances: 2}

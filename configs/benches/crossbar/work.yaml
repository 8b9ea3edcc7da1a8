# One slow GPC stalls all GPCs, because batches are delivered in order.
stimulus: {network: work, pattern: hot_spot, output_interval: 16, packets: 200}

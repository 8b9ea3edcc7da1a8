# Long sequential reads saturate the data bus.
traffic: {requests: 20000, run_length: 64, write_share: 0}

# Every request activates a new row.
traffic: {requests: 20000, run_length: 1}

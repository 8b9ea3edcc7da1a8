# Every read misses in the L2.
traffic: {requests: 5000}

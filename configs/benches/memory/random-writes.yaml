# Small reads and writes access random addresses.
traffic: {requests: 5000, bytes: 32, random: true, write_share: 0.5}

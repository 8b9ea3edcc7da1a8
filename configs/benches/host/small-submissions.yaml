# Short pushbuffers are submitted at long intervals. Each one incurs the link latency three times.
stimulus: {pushbuffers: 50, pushbuffer_bytes: 64, interval: 2 us, copies: 0}

# With only uploads, throughput equals the link bandwidth minus the packet overhead.
stimulus: {pushbuffers: 0, copies: 4, copy_bytes: 1 MiB, read_back_share: 0}

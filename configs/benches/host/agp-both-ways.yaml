# AGP is half-duplex, so read-back competes with pushbuffer fetches for the bus.
host: {bus: agp, rate: 1.066}
stimulus: {pushbuffers: 64, copies: 4, read_back_share: 1}

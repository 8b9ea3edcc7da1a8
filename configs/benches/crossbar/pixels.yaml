# Every GPC sends pixels to every ROP.
stimulus: {network: pixel, bytes: 256}

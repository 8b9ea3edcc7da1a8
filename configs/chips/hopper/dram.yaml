# The HBM3 of the H100. Each memory partition has one channel, with two pseudo channels. docs/dram.md lists the
# measured bandwidths.
include: hbm3-5238                  # published: 3.35 TB/s and 80 GiB in 80 channels
dram:
  read_entries: 32                  # estimated; per pseudo channel
  write_entries: 24                 # measured: bandwidth of a copy
  overtake_limit: 16                # measured: bandwidth of sequential and strided reads
  link: {depth: 256}                # estimated from the bandwidth of strided reads

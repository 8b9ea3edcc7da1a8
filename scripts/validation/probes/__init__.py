"""One module per family of probes. Its `generate_scenes` yields the name and the spec of each."""

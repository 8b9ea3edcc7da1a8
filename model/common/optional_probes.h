#pragma once

namespace trilife {

/// A program that records no waveforms clears this flag before elaboration. Units then omit large sets of
/// probes, such as those of every DRAM bank, whose construction would lengthen the start of each run.
inline bool should_create_optional_probes = true;

}  // namespace trilife

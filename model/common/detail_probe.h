#pragma once

#include "model/common/probe.h"

namespace trilife {

/// A probe that changes too often to be recorded by default. It is recorded only if a wave view or a name
/// pattern selects it.
class DetailProbe : public Probe {
public:
    template <class BitsOrNames>
    DetailProbe(const char* name, const BitsOrNames& bits_or_names) : Probe(name, bits_or_names) {
        entry_->details.is_detail = true;
    }
};

}  // namespace trilife

#include "tb/common/version.h"

#include <fmt/format.h>

namespace trilife {

void print_version() {
    fmt::print("trilife {}\n", TRILIFE_VERSION);
}

}  // namespace trilife

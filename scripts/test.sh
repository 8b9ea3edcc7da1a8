#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to ctest: `scripts/test.sh -R dram` runs the DRAM tests.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B build
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel 2 --output-on-failure --no-tests=error "$@"

#!/usr/bin/env bash
# Rewrites tests/regression/pinned_results.yaml with the results of the built program.
set -euo pipefail
cd "$(dirname "$0")/.."

TRILIFE_UPDATE_PINNED_RESULTS=1 /usr/bin/python3 -s -m pytest -q tests/regression/test_pinned_results.py "$@"

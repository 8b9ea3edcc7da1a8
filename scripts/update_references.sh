#!/usr/bin/env bash
# Regenerates docs/parameters.md and docs/counters.md from the declarations in the built program.
set -euo pipefail
cd "$(dirname "$0")/.."

for page in parameters counters; do
    build/bin/trilife reference $page > docs/$page.md
done

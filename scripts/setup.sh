#!/usr/bin/env bash
# Installs the required packages on Debian 12, builds trilife and runs its built-in scene.
set -euo pipefail
cd "$(dirname "$0")/.."

case "$*" in
    "" | --install-only | --validation) ;;
    *) echo "usage: scripts/setup.sh [--install-only | --validation]" >&2; exit 2 ;;
esac

packages=(
    # Build tools
    cmake g++ make ninja-build pkg-config
    # The model and its driver
    glslang-dev libassimp-dev libastcenc-dev libboost-json1.81-dev libboost-program-options1.81-dev
    libboost1.81-dev
    libdraco-dev libfmt-dev libglm-dev libhwy-dev libpng-dev libstb-dev libsystemc-dev libyaml-cpp-dev
    spirv-headers spirv-tools glslang-tools # glslang's CMake package requires its executables.
    # Vulkan and OpenGL programs
    libvulkan-dev libx11-xcb-dev libxcb1-dev libzstd-dev mesa-utils vulkan-tools vulkan-validationlayers xauth xvfb
    # Sweeps and experiments
    python3-distributed python3-matplotlib python3-optuna python3-pandas python3-tqdm
    # Tests
    assimp-testmodels chromium chromium-driver chromium-sandbox dpkg-dev file libgmock-dev libgtest-dev
    librapidcheck-dev mesa-vulkan-drivers python3-psutil python3-pytest python3-selenium
    # Waveform viewer
    gtkwave
    # Benchmarks and comparisons with OpenGL
    libegl1 libgl1 libgl1-mesa-dri libopengl0 python3-numpy python3-opengl python3-pil python3-yaml
)
# The real programs that scripts/validate.py compares with an H100
[[ $* == --validation ]] && packages+=(faketime glmark2-x11 openarena)

sudo_command=()
[[ $EUID == 0 ]] || sudo_command=(sudo)
"${sudo_command[@]}" apt-get update -qq
"${sudo_command[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}"
[[ $* == --install-only ]] && exit

cmake -S . -B build
cmake --build build --parallel "$(nproc)" --target trilife trilife-dram
build/bin/trilife run

# The Debian package. dpkg-shlibdeps adds the shared libraries that the programs need.
set(script_packages python3 python3-cloudpickle python3-dask python3-distributed python3-matplotlib
  python3-numpy python3-optuna python3-pandas python3-pil python3-tqdm python3-yaml)
set(library_packages glslang-dev glslang-tools libassimp-dev libastcenc-dev libboost-json1.81-dev
  libboost-program-options1.81-dev libboost1.81-dev libdraco-dev libfmt-dev libglm-dev libhwy-dev libpng-dev libstb-dev
  libsystemc-dev libvulkan-dev libx11-xcb-dev libxcb1-dev libyaml-cpp-dev libzstd-dev pkg-config spirv-headers spirv-tools)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS gtkwave libegl1 libgl1 libgl1-mesa-dri libvulkan1 ${script_packages} ${library_packages})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make, vulkan-tools, xauth, xvfb")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PACKAGE_CONTACT "The trilife maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The simulator, its unit benches, presets and scripts, and the libraries and
headers with which to extend it.")
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
include(CPack)

# shellcheck shell=bash
# What the other scripts share: installing what is missing on Debian and Ubuntu, and building.

BUILD_PACKAGES=(
  g++ cmake ninja-build python3
  opencl-c-headers ocl-icd-opencl-dev pocl-opencl-icd
  libcereal-dev libcli11-dev libdw-dev libfmt-dev libspdlog-dev libtomlplusplus-dev libunwind8 libxxhash-dev
  libzstd-dev
  rapidjson-dev robin-map-dev spirv-headers
)
TEST_PACKAGES=(libgtest-dev libjemalloc2 make python3-pyopencl python3-pytest python3-pytest-xdist)
LLVM_VERSIONS=(15 16 17 18 19 20)

is_installed() {
  dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

apt_as_root() {
  local prefix=()
  [[ $EUID == 0 ]] || prefix=(sudo)
  "${prefix[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 "$@" >/dev/null
}

refresh_package_lists() {
  [[ ${package_lists_are_fresh:-} ]] || apt_as_root update
  package_lists_are_fresh=1
}

install_missing() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  echo "Installing: ${missing[*]}"
  refresh_package_lists
  apt_as_root install --yes --no-install-recommends "${missing[@]}"
}

install_if_offered() {
  is_installed "$1" && return
  refresh_package_lists
  if apt-cache show "$1" &>/dev/null; then install_missing "$1"; fi
}

# One whose headers are here already, else the one that PoCL has brought, else the oldest on offer.
choose_llvm() {
  local pattern version
  for pattern in libclang-cpp%s-dev libclang-cpp%s; do
    for version in "${LLVM_VERSIONS[@]}"; do
      is_installed "${pattern/\%s/$version}" && echo "$version" && return
    done
  done
  refresh_package_lists
  for version in "${LLVM_VERSIONS[@]}"; do
    apt-cache show "libclang-cpp$version-dev" &>/dev/null && echo "$version" && return
  done
  echo "This system offers no Clang ${LLVM_VERSIONS[0]} or later, which clvet needs." >&2
  return 1
}

install_build_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. CMake names whatever is missing." >&2
    return
  fi
  install_missing "${BUILD_PACKAGES[@]}"
  local llvm
  llvm=$(choose_llvm)
  install_missing "libclang-$llvm-dev" "libclang-cpp$llvm-dev" "llvm-$llvm-dev"
  install_if_offered "libllvmspirvlib-$llvm-dev"
}

# build_clvet [CMAKE_OPTION...]
build_clvet() {
  local generator=()
  [[ -f build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S . -B build "${generator[@]}" --log-level=WARNING "$@"
  cmake --build build --parallel "$(nproc)"
}

# PoCL is the device unless the user has chosen another.
choose_default_device() {
  [[ ! -f /etc/OpenCL/vendors/pocl.icd ]] || export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-/etc/OpenCL/vendors/pocl.icd}
}

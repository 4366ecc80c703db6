# shellcheck shell=bash
# Debian packages: installs what is missing, as root or through sudo.

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    printf '%s\n' "$output" >&2
    die "failed: $*"
  }
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "'$*' needs root, and there is no sudo"
    sudo "$@"
  fi
}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "Not a Debian system; assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  quietly as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Kokkos Kernels needs a Fortran compiler to find the names of the BLAS.
program_packages=(g++ gfortran cmake ninja-build pkg-config xz-utils openmpi-bin libopenmpi-dev
  libhdf5-openmpi-dev libopenblas-openmp-dev libyaml-cpp-dev libcli11-dev libfmt-dev
  librandom123-dev libmatio-dev zlib1g-dev libzip-dev liblzf-dev)
test_packages=(libgtest-dev libbenchmark-dev libmpfr-dev python3-h5py python3-pytest python3-scipy
  procps strace)
# shellcheck disable=SC2034 # It is for common.sh.
binding_packages=(pybind11-dev python3-dev python3-mpi4py libblas-test libblas3)

install_program_packages() { install_packages "${program_packages[@]}"; }
install_test_packages() { install_packages "${test_packages[@]}"; }

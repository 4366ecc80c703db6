# shellcheck shell=bash disable=SC2034,SC2154 # Variables are shared with check-toolchain.
# A Debian testing system in the cache, with Kokkos from unstable. Its compilers, MPI and HDF5 are
# far newer than stable's. These suites move, so CI does not use them.

root=$cache/testing-root
checkout=$PWD

in_toolchain() {
  # shellcheck disable=SC2016 # The inner shell expands its own arguments.
  as_root unshare --mount sh -c '
    root=$1 checkout=$2 && shift 2 && mkdir -p "$root$checkout" &&
    mount --bind "$checkout" "$root$checkout" && mount --rbind /dev "$root/dev" &&
    mount --rbind /proc "$root/proc" && mount --rbind /sys "$root/sys" &&
    exec chroot "$root" env -C "$checkout" PATH=/usr/sbin:/usr/bin "$@"' \
    sh "$root" "$checkout" CMAKE_BUILD_PARALLEL_LEVEL="$CMAKE_BUILD_PARALLEL_LEVEL" \
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "$@"
}

create_root() {
  [[ -e $root/created ]] && return
  install_packages debootstrap
  local mirror
  read -r mirror _ < <(apt-cache madison debootstrap | cut -d '|' -f 3)
  say "Creating a Debian testing system in $root"
  as_root rm -rf "$root"
  quietly as_root debootstrap --variant=minbase forky "$root" "$mirror" sid
  as_root cp -r /etc/apt/apt.conf.d/. "$root/etc/apt/apt.conf.d"
  as_root cp /etc/hosts "$root/etc/hosts"
  echo "deb $mirror sid main" | as_root tee "$root/etc/apt/sources.list.d/sid.list" >/dev/null
  echo 'APT::Default-Release "forky";' | as_root tee "$root/etc/apt/apt.conf.d/release" >/dev/null
  as_root touch "$root/created"
}

# The packages of Kokkos 4 and 5 hold the same files. A name that ends in "-" is removed.
provide_root_with() {
  create_root
  say "Installing the dependencies and $* there"
  quietly in_toolchain apt-get update
  quietly in_toolchain env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    "${program_packages[@]}" "${test_packages[@]}" "$@"
  # FindHDF5 finds this library, but does not know it by that name.
  toolchain_options=(-DSAMESUM_BENCHMARKS=OFF
    -DHDF5_hdf5_LIBRARY="/usr/lib/$(g++ -dumpmachine)/libhdf5_openmpi.so")
}

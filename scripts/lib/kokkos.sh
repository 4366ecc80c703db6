# shellcheck shell=bash
# Kokkos and Kokkos Kernels: the installed ones, or else Debian's source built into a cache.
# Debian's binaries will not do, since they have no OpenMP.

cache=${SAMESUM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/samesum}
kokkos_source=$cache/source

kokkos_is_installed() {
  local probe status=0
  probe=$(mktemp -d)
  cmake -S cmake/find-kokkos -B "$probe" -G Ninja >/dev/null 2>&1 || status=$?
  rm -rf "$probe"
  return "$status"
}

# apt gets a private source list and state, so this needs no root and changes no system file.
fetch_kokkos_source() {
  [[ -d $kokkos_source ]] && return
  command -v apt-get >/dev/null || die "no Kokkos found; install it and set Kokkos_ROOT"
  local package=libtrilinos-kokkos-dev work=$cache/download mirror suite
  [[ -n $(apt-cache madison "$package") ]] || as_root apt-get update -qq
  read -r mirror suite _ < <(apt-cache madison "$package" | cut -d '|' -f 3) ||
    die "apt does not know $package; install Kokkos and set Kokkos_ROOT"
  say "Downloading Debian's source of Kokkos"
  rm -rf "$work"
  mkdir -p "$work/lists/partial" "$work/source"
  echo "deb-src $mirror ${suite%/*} ${suite##*/}" >"$work/sources.list"
  local apt=(apt-get -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  quietly "${apt[@]}" update
  quietly env -C "$work" "${apt[@]}" source --download-only "$package"
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work/source" --strip-components=2 \
    --wildcards --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels'
  mv "$work/source" "$kokkos_source"
  rm -rf "$work"
}

# build_kokkos_package NAME PREFIX CMAKE_OPTION...
build_kokkos_package() {
  local name=$1 prefix=$2
  shift 2
  [[ -e $prefix/$name.built ]] && return
  fetch_kokkos_source
  say "Building $name into $prefix"
  local build=$prefix/$name.build
  rm -rf "$build"
  quietly cmake -S "$kokkos_source/$name" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_EXTENSIONS=OFF \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON "$@"
  quietly cmake --build "$build" --target install
  rm -rf "$build"
  touch "$prefix/$name.built"
}

# build_host_kokkos PREFIX CMAKE_OPTION...
build_host_kokkos() {
  mkdir -p "$cache"
  (
    flock 9 # Checkouts share the cache.
    build_kokkos_package kokkos "$@" -DCMAKE_CXX_STANDARD=20 \
      -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_OPENMP=ON
    build_kokkos_package kokkos-kernels "$@" -DKokkosKernels_ADD_DEFAULT_ETI=OFF \
      -DKokkosKernels_ENABLE_TPL_BLAS=ON -DBLAS_LIBRARIES=openblas
  ) 9>"$cache/lock"
}

# Afterwards find_package(Kokkos) succeeds.
provide_host_kokkos() {
  kokkos_is_installed && return
  build_host_kokkos "$cache/host"
  export CMAKE_PREFIX_PATH=$cache/host${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

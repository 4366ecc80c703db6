# shellcheck shell=bash disable=SC2154 # Variables are shared with check-toolchain.
# The Python package as pip builds it, with the newest Python, NumPy and pybind11 of conda-forge.
# It is installed from a wheel and from a git URL, and run once the copy of the checkout is gone.

prefix=$cache/wheel

check_instead() {
  install_packages g++ cmake ninja-build git
  install_from_conda "$prefix" python pip numpy pybind11 scikit-build-core
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT

  # A repository of the tracked files as they are now, committed or not.
  mkdir "$scratch/checkout"
  git ls-files -z | xargs -0 cp --parents -t "$scratch/checkout"
  git -C "$scratch/checkout" init -q
  git -C "$scratch/checkout" add -A
  git -C "$scratch/checkout" -c user.name=samesum -c user.email= commit -qm "A copy"

  local offline=(--no-build-isolation --no-index --no-deps --no-cache-dir) origin
  # These must not be needed, and the first build may not have MPI either.
  local without=(-Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_{Kokkos,HDF5}"=ON")
  for origin in file git; do
    "$prefix/bin/python" -m venv --system-site-packages --without-pip "$scratch/$origin"
  done
  say "Building a wheel without MPI"
  quietly "$prefix/bin/python" -m pip wheel "${offline[@]}" "${without[@]}" \
    -Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_MPI=ON -w "$scratch/wheels" "$scratch/checkout"
  quietly "$scratch/file/bin/python" -m pip install "${offline[@]}" "$scratch"/wheels/samesum-*.whl
  say "Installing from a git URL"
  quietly "$scratch/git/bin/python" -m pip install "${offline[@]}" "${without[@]}" "git+file://$scratch/checkout"

  rm -rf "$scratch/checkout" "$scratch/wheels"
  for origin in file git; do
    "$scratch/$origin/bin/python" -I tests/bindings/in_a_wheel.py || die "the package from the $origin fails"
  done
  say "wheel: built, installed and run"
}

# shellcheck shell=bash
# Programs that Debian does not have, from conda-forge.

# install_from_conda PREFIX PACKAGE...
install_from_conda() {
  local prefix=$1 conda
  shift
  [[ -e $prefix/installed ]] && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "$1 comes from conda-forge: install micromamba, mamba or conda first"
  say "Installing $* into $prefix"
  rm -rf "$prefix"
  quietly "$conda" create -y -p "$prefix" --override-channels -c conda-forge "$@"
  touch "$prefix/installed"
}

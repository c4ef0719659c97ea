# Shared by the scripts here: finds the project, installs what is missing, and builds.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(
  g++ cmake ninja-build ccache python3 libeigen3-dev libflatbuffers-dev flatbuffers-compiler
  nlohmann-json3-dev libcli11-dev libfmt-dev libhwy-dev libsleef-dev doctest-dev libmpfr-dev
  libminizip-dev libxxhash-dev zlib1g-dev
)

# need PACKAGE...: installs those of these Debian packages that are missing.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "Install this system's versions of these Debian packages, if you have not: $*" >&2
    return
  fi
  local missing=() package
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build [TARGET...]: everything, unless targets are named. Results go to build/ or, if $preset names
# one of CMakePresets.json, to build-$preset/.
build() {
  need "${build_packages[@]}"
  [[ -f build${preset:+-$preset}/build.ninja ]] || cmake --preset "${preset:-default}" --log-level=WARNING
  cmake --build --preset "${preset:-default}" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-all}"
}

# python_packages PIP_ARGUMENT...: installs them in .venv/.
python_packages() {
  need python3 python3-venv
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# with_python: makes the Python package, and its tests, part of build/.
with_python() {
  need "${build_packages[@]}" python3-dev
  python_packages --requirement python/requirements.txt
  cmake --preset default --log-level=WARNING -DASSAY_PYTHON=ON \
    -DPython3_EXECUTABLE="$PWD/.venv/bin/python" >/dev/null
}

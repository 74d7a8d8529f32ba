# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: the Debian 12 and Ubuntu 24.04 packages, and how they get installed.

build_packages=(
  g++ cmake ninja-build pkg-config
  libcli11-dev libfmt-dev nlohmann-json3-dev libjs-chart.js
  libhwloc-dev libhwy-dev opencl-c-headers
  libkissfft-dev libboost-math-dev libtomlplusplus-dev
  libopenblas0-pthread liblz4-1 libzstd1 hdf5-tools
)
test_packages=(
  libopenmpi-dev openmpi-bin
  ccache libgtest-dev libgmock-dev librapidcheck-dev libfftw3-dev
  ocl-icd-libopencl1 pocl-opencl-icd python3-venv python3-dev file
)
# These start services where there is an init system, so only CI installs them.
scheduler_packages=(slurmctld slurmd slurm-client munge prometheus iproute2)
image_packages=(mmdebstrap debian-archive-keyring uidmap umoci jq)
lint_packages=(
  clang-format-19 clang-tidy-19 libomp-19-dev shellcheck eslint git
)

# Installs those of its arguments that are missing. Everything it prints goes to standard error.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install the like of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing: ${missing[*]}"
  if (($(id -u) != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || sudo -v; }; then
      echo "That needs root or sudo. Ask an administrator to run:"
      echo "  apt-get install ${missing[*]}"
      exit 3
    fi
  fi
  # One broken source of packages need not stop the others.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null
} >&2

# Keeps the Python tools of tests/requirements.txt in .venv. Call it in the project's root.
install_python_tools() {
  cmp -s tests/requirements.txt .venv/requirements.txt && return
  echo "Installing into .venv: $(xargs <tests/requirements.txt)"
  /usr/bin/python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check -r tests/requirements.txt
  cp tests/requirements.txt .venv/requirements.txt
} >&2

# Chromium, for the tests of pages. Ubuntu's package only stands in for a snap, so there Playwright
# fetches its own. Call it after install_python_tools.
install_browser() {
  if grep -qsx ID=debian /etc/os-release; then
    install_packages chromium
  elif [[ ! -e .venv/has-browser ]]; then
    if .venv/bin/playwright install --with-deps --only-shell chromium; then
      touch .venv/has-browser
    else
      echo "Chromium could not be installed, so the tests of pages will be skipped."
    fi
  fi
} >&2

# shellcheck shell=sh
# Installs the tools that several of these scripts need. Each function does nothing the second time.

cuda=$PWD/build/cuda
python_tools=$PWD/build/python-tools/bin

# Usage: install_packages DEBIAN_PACKAGE...
install_packages() {
  if ! dpkg -s "$@" >/dev/null 2>&1; then
    apt-get update -qq
    apt-get install -qq -y --no-install-recommends "$@" >/dev/null
  fi
}

install_cuda() {
  [ -f "$cuda/lib/libnvrtc.so.13" ] || micromamba create -q -y -p "$cuda" -c conda-forge cuda-version=13.0 \
    cuda-nvrtc cuda-cudart-dev cuda-crt-dev_linux-64 libcublas-dev
}

install_rocm5() { [ -f /usr/include/hip/hiprtc.h ] || install_packages libamdhip64-dev; }

install_python_tools() {
  if ! cmp -s .ci/requirements.txt "$python_tools/../requirements.txt"; then
    python3 -m venv --without-pip "${python_tools%/bin}"
    python3 -m pip --python "$python_tools/python" install --quiet --no-compile --only-binary :all: \
      -r .ci/requirements.txt
    cp .ci/requirements.txt "$python_tools/.."
  fi
}

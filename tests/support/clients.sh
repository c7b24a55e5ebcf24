# shellcheck shell=bash
# Runs programs on the clients' sources. It is sourced at the repository's root, after server.sh.

# Runs the first Python that has the libraries. Debian's may not be on PATH.
with_python() {
  local python
  for python in ${SINEW_PYTHON:-python3 /usr/bin/python3}; do
    "$python" - 2>/dev/null <<'END' || continue
import sys
from importlib.util import find_spec

assert sys.version_info >= (3, 11)
assert all(map(find_spec, ("google.protobuf", "grpc", "numpy", "pytest")))
END
    PYTHONPATH=$PWD/client/python:$PWD/tests/python PYTHONDONTWRITEBYTECODE=1 "$python" "$@"
    return
  done
  skip "Python 3.11 with grpcio, numpy, protobuf and pytest was not found"
}

# for_node SCRIPT: sets `script` to a copy of it that can import the Node client.
# shellcheck disable=SC2034
for_node() {
  # shellcheck source=/dev/null
  source tests/node/prepare.sh
  command -v protoc >/dev/null || skip "the Node client needs protoc"
  local package=$PWD/build/node-client
  if [[ ! -e $package/built || $(find proto client/node/{src,*.js*} -newer "$package/built") ]]; then
    build_node_client "$package" >&2
  fi
  cp "$1" "$package"
  script=$package/${1##*/}
}

# build_node_client FOLDER. It checks no types, which would take longer than the tests.
build_node_client() (
  rm -rf "$1"
  mkdir -p "$1"
  cd client/node || exit
  cp package.json "$1"
  ln -s "$PWD/node_modules" "$1"
  node generate.js &&
    node_modules/.bin/tsc --noCheck --composite false --tsBuildInfoFile null --outDir "$1/dist" &&
    touch "$1/built"
)

# with_go PACKAGE [ARG...]: runs a Go program on fresh stubs and Debian's libraries.
with_go() {
  local libraries=/usr/share/gocode stubs=$PWD/build/go
  if ! command -v protoc-gen-go-grpc >/dev/null || [[ ! -d $libraries/src/google.golang.org/grpc ]]; then
    skip "Go needs Debian's packages, which ./dev setup installs"
  fi
  rm -rf "$stubs"
  mkdir -p "$stubs/src"
  protoc -I proto "--go_out=$stubs/src" "--go-grpc_out=$stubs/src" proto/sinew/v1/*.proto
  GO111MODULE=off GOPATH=$stubs:$libraries go run "$@"
}

# The part of `dev` that builds libsinew for players' machines. docs/install.md describes the result.
# shellcheck shell=bash

readonly PORTS=$PWD/build/ports

# install_toolchain NAME VERSION
# From conda-forge, in $TOOLS/NAME. It stays off PATH, since it has a linker and a Python of its own.
install_toolchain() {
  local root=$TOOLS/$1
  compgen -G "$root/conda-meta/$1-$2-*.json" >/dev/null && return
  command -v micromamba >/dev/null || die "this needs micromamba, to install $1"
  say "installing $1 $2 in $TOOLS"
  micromamba create -q -y -p "$root" -c conda-forge "$1=$2" >&2
}

# build_port PLATFORM [TARGET...], into $PORTS/PLATFORM/lib
build_port() {
  local platform=$1 flags=() library
  [[ $platform == @(linux|windows|wasm) ]] || die "no port $platform; there are linux, windows and wasm"
  install_packages "${BUILD_PACKAGES[@]}"
  for library in abseil highway protobuf; do unpack_source "$library"; done
  case $platform in
    linux)
      build release sinew_c
      flags=("-DSINEW_BUILD=$PWD/build")
      ;;
    windows)
      install_toolchain zig 0.15.2
      flags=(--toolchain "$PWD/ports/Windows.cmake" "-DSINEW_ZIG=$TOOLS/zig/bin/zig")
      ;;
    wasm)
      install_toolchain emscripten 4.0.9
      unpack_source meshoptimizer
      export EMSDK_PYTHON=$TOOLS/emscripten/bin/python3
      flags=(--toolchain "$TOOLS"/emscripten/lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake)
      ;;
  esac
  say "building libsinew for $platform"
  (($# > 1)) || set -- "$platform" sinew_c
  cmake -S ports -B "$PORTS/$platform" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" \
    "-DSINEW_SOURCES=$TOOLS/sources" "${flags[@]}" >/dev/null
  cmake --build "$PORTS/$platform" --parallel "$JOBS" --target "${@:2}"
  notices "$platform" >"$PORTS/$platform/lib/THIRD_PARTY_NOTICES.txt"
}

# notice NAME FILE
notice() {
  printf '\n======== %s ========\n\n' "$1"
  cat "$2"
}

# notices PLATFORM
notices() {
  local sources=$TOOLS/sources zig=$TOOLS/zig/lib/zig emscripten
  echo "Sinew's library has these inside it. Ship this file with it."
  notice Abseil "$sources/abseil/LICENSE"
  notice Highway "$sources/highway/LICENSE"
  notice "Protocol Buffers" "$sources/protobuf/LICENSE"
  case $1 in
    windows)
      notice "LLVM's libc++, libc++abi and libunwind" "$zig/libcxx/LICENSE.TXT"
      notice "The runtime of MinGW-w64" "$zig/libc/mingw/COPYING"
      notice "The compiler_rt of Zig, copyright (c) Zig contributors" "$zig/libc/wasi/LICENSE-MIT"
      ;;
    wasm)
      emscripten=$(echo "$TOOLS"/emscripten/lib/emscripten-*)
      notice Emscripten "$emscripten/LICENSE"
      notice "LLVM's libc++, libc++abi, libunwind and compiler-rt" "$emscripten/system/lib/libcxx/LICENSE.TXT"
      notice musl "$emscripten/system/lib/libc/musl/COPYRIGHT"
      notice "Eigen, only in the importer. Its source is at eigen.tuxfamily.org" /usr/share/common-licenses/MPL-2.0
      notice "JSON for Modern C++, only in the importer" /usr/share/doc/nlohmann-json3-dev/copyright
      notice "meshoptimizer, only in the importer" "$sources/meshoptimizer/LICENSE.md"
      ;;
  esac
}

# make_sdk PLATFORM FOLDER
# Builds a native port and copies it, with all that a game needs, to a new folder in FOLDER. It sets
# the variable `sdk` to that.
make_sdk() {
  build_port "$1"
  local built=$PORTS/$1/lib machine=x64 version
  version=$(sed -n 's/^project(Sinew VERSION \([^ ]*\).*/\1/p' CMakeLists.txt)
  [[ $1 == windows || $HOSTTYPE == x86_64 ]] || machine=$HOSTTYPE
  sdk=$2/sinew-sdk-$version-$1-$machine
  rm -rf "$sdk"
  install -D -m 644 -t "$sdk/include/sinew" include/sinew/sinew.h
  install -D -m 644 -t "$sdk/proto/sinew/v1" proto/sinew/v1/*.proto
  install -m 644 -t "$sdk" "$built/THIRD_PARTY_NOTICES.txt" examples/c/predict.c
  if [[ $1 == windows ]]; then
    install -D -t "$sdk/bin" "$built/sinew.dll"
    install -D -m 644 -t "$sdk/lib" "$built/sinew.lib"
  else
    mkdir "$sdk/lib"
    cp -P "$built"/libsinew.so{,.0,".$version"} "$sdk/lib"
  fi
}

# Puts the WebAssembly where the npm package takes it from.
stage_wasm() {
  build_port wasm sinew_c sinew-import
  install -D -m 644 -t client/node/wasm "$PORTS"/wasm/lib/{sinew{,-import}.{mjs,wasm},THIRD_PARTY_NOTICES.txt}
}

# check_browser [NODE_FLAG...]
check_browser() {
  install_packages chromium
  install_node
  build release sinew sinewd
  stage_wasm
  say "checking the npm package with its WebAssembly"
  tests/browser/run build/bin "$@"
}

# package_ports FOLDER
package_ports() {
  local sdk linux
  make_sdk linux "$1"
  linux=$sdk
  make_sdk windows "$1"
  package_dotnet "$1" "$linux/lib/libsinew.so" "$sdk/bin/sinew.dll"
  stage_wasm
}

check_ports() {
  local sdk linux
  [[ $HOSTTYPE == x86_64 ]] || die "Wine and the SSE4 target need an x86-64 machine"
  install_packages wine wine64 chromium
  install_node
  build release sinew-ports sinew sinewd
  make_sdk linux "$PORTS"
  linux=$sdk
  make_sdk windows "$PORTS"
  build_port wasm
  say "checking the ports"
  test_dotnet "$linux/lib/libsinew.so" Replay
  # Without the overrides, Wine would offer to download its .NET and its browser.
  PATH=$PATH:$TOOLS/zig/bin WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= \
    tests/ports/run build/bin "$linux" "$sdk" "$PORTS/wasm/lib"
}

# ports [PLATFORM [TARGET...]]
ports() { if (($# > 0)); then build_port "$@"; else check_ports; fi; }

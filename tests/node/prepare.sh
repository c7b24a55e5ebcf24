# shellcheck shell=bash
# Sourced by the npm package's test scripts. It goes to the repository's root, and installs the
# package's development tools.
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false \
  npm_config_prefer_offline=true npm_config_fetch_retries=1 npm_config_loglevel=error

skip() {
  echo "SKIPPED: $*"
  [[ -z ${SINEW_CI:-} ]] || exit 1
  exit 77
}

if ! command -v node >/dev/null || ! command -v npm >/dev/null; then
  skip "the Node client needs Node.js and npm"
fi
if [[ client/node/package-lock.json -nt client/node/node_modules/.package-lock.json ]]; then
  (cd client/node && npm ci --ignore-scripts >/dev/null) ||
    skip "the Node client's npm packages cannot be had"
fi

# enter_fresh_project [PACKAGE...]
# Goes to a new project that has the tests, and installs the client's tarball there, with the
# releases of three.js and esbuild that the client is developed with.
enter_fresh_project() {
  local tools
  read -ra tools < <(node -p "const { devDependencies: v } = require('./client/node/package.json');
    'three@' + v.three + ' esbuild@' + v.esbuild")
  fresh=$(mktemp -d)
  trap 'rm -rf "$fresh"' EXIT
  (cd client/node && npm pack --pack-destination "$fresh" >"$fresh/log") || {
    cat "$fresh/log"
    exit 1
  }
  cp examples/node/package.json tests/node/*.js "$fresh"
  cd "$fresh" || exit
  npm install --ignore-scripts ./sinew-client-*.tgz "${tools[@]}" "$@" >/dev/null ||
    skip "the Node client's dependencies cannot be had"
}

# run_node_tests [NODE_FLAG...] FILE
run_node_tests() {
  local status=0
  node --test-reporter=tap "$@" | tee log || status=$?
  awk '/^# / { n[$2] += $3 }
    END { printf "%d passed, %d failed, %d skipped\n", n["pass"], n["fail"] + n["cancelled"], n["skipped"] }
  ' log
  return "$status"
}

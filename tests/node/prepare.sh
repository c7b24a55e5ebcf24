# shellcheck shell=bash
# Sourced by run and lint. It goes to the repository's root, and installs the client's npm packages.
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

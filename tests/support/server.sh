# shellcheck shell=bash
# For scripts that test a real server. It gives them `scratch`, a folder that goes when they end.
unset "${!SINEWD_@}" "${!SINEW_TLS@}" "${!SINEW_TOKEN@}"
scratch=$(mktemp -d)
export XDG_STATE_HOME=$scratch/state # Where a server keeps its store.

clean_up() {
  if [[ -n ${server:-} ]] && kill -INT "$server" 2>/dev/null; then wait "$server" || true; fi
  rm -rf "$scratch"
}
trap clean_up EXIT

# start_server COMMAND...: sets `address`, `metrics` and `web`.
# shellcheck disable=SC2034
start_server() {
  mkfifo "$scratch/banner"
  "$@" --listen 127.0.0.1:0 --metrics 127.0.0.1:0 --web 127.0.0.1:0 >"$scratch/banner" 2>"$scratch/log" &
  server=$!
  exec 3<"$scratch/banner"
  read -r -t 60 -u 3 _ _ address && read -r -t 60 -u 3 _ _ metrics && read -r -t 60 -u 3 _ _ web && return
  echo "sinewd did not start: $(<"$scratch/log")"
  exit 1
}

# In CI a skip is a failure.
skip() {
  echo "SKIPPED: $*"
  [[ -z ${SINEW_CI:-} ]] || exit 1
  exit 77
}

# Of frames as JSON, in which a frame's checksum follows those of its sessions.
last_checksum() {
  grep -oE '"checksum": *"[0-9]+"' | tail -n 1 | tr -dc 0-9
}

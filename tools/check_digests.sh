#!/bin/sh
# Usage: check_digests.sh [EMULATOR] REPLAYER
# Fails unless the replayer reaches the golden digest, bit for bit, on every fixture.
set -eu
root=$(dirname "$0")/..
for log in "$root"/fixtures/*.keel; do
  name=$(basename "$log" .keel)
  golden=$(jq --exit-status --raw-output .digest "$root/test/golden/$name/summary.json")
  output=$("$@" "$log")
  case "$output" in
    *"$golden"*) echo "$*: $name gives the golden digest $golden" ;;
    *) echo "$*: $name: '$output' differs from the golden $golden" >&2; exit 1 ;;
  esac
done

#!/bin/sh
# Usage: check_coverage.sh BUILD_DIR SOURCE_DIR PERCENT
# Fails unless the programs run in BUILD_DIR covered that share of the lines under SOURCE_DIR.
set -eu
info=$1/coverage.info
lcov --quiet --capture --directory "$1" --include "$(realpath "$2")/*" --output-file "$info"
lcov --quiet --list "$info"
lcov --summary "$info" --fail-under-lines "$3"

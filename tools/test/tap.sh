# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For suites written in shell: each function prints one TAP result.

tap_count=0

# tap_result NAME STATUS OUTPUT
tap_result() {
	tap_count=$((tap_count + 1))
	if [ "$2" = 0 ]; then
		echo "ok $tap_count $1"
	else
		echo "not ok $tap_count $1"
		echo "# ${3//$'\n'/$'\n'# }"
	fi
}

# check NAME COMMAND...: COMMAND succeeds. A function stops at its first failing line.
check() {
	local - output

	set +e
	output=$(set -eo pipefail; "${@:2}" 2>&1)
	tap_result "$1" $? "$output"
}

# refuses NAME STATUS REGEX COMMAND...: COMMAND exits with STATUS and says why.
refuses() {
	local output status=0 wrong=0

	output=$("${@:4}" 2>&1) || status=$?
	[[ $status = "$2" && $output =~ $3 ]] || wrong=1
	tap_result "$1" $wrong "wanted status $2 and /$3/, got status $status and: $output"
}

# skip NAME WHY
skip() { tap_result "$1 # SKIP $2" 0; }

# long NAME COMMAND...: a check that only "make soak" runs.
long() {
	if [ "${FTT_LONG-}" = 1 ]; then check "$@"; else skip "$1" "left to make soak"; fi
}

# long_suite NAME: ends a suite that only "make soak" runs, unless that is running.
long_suite() { [ "${FTT_LONG-}" = 1 ] || { skip "$1" "left to make soak"; exit; }; }

# same EXPECTED ACTUAL
same() { [ "$1" = "$2" ] || { printf 'expected: %s\n  actual: %s\n' "$1" "$2"; false; }; }

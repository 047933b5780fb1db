# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For suites that need llama.cpp. Sets $releases to directories whose bin/ has its commands with
# the backend loaded: the first that can be had, or under "make soak" all. Without any, the suite
# ends here.
. tools/test/tap.sh

releases=()
for distribution in debian conda; do
	if why=$(tools/llama/fetch $distribution 2>&1); then
		releases+=("$(tools/llama/build $distribution)") || exit
		[ "${FTT_LONG-}" = 1 ] || break
	else
		skip "llama.cpp from $distribution" "for want of a package: ${why##*$'\n'}"
	fi
done
[ ${#releases[@]} -gt 0 ] || exit 0

# in_guests FILE [WORD...]: runs those cases of a file in tools/test/ftt with each release.
in_guests() {
	local release status=0

	for release in "${releases[@]}"; do
		echo "# $(<"$release/package/version")"
		FTT_LLAMA=$release tools/vm/run --cards 2 --timeout 3000 -- \
			/usr/bin/python3 -B "tools/test/ftt/$1" "${@:2}" || status=1
	done
	return $status
}

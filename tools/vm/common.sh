# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the rig's scripts share: the checkout, the cache and how to report.

vm=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck disable=SC2034
top=${vm%/tools/vm}
cache=${FTT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/foundry_tt}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@"; exit 1; }

# A short name for the bytes on standard input.
key() { sha256sum | cut -c1-12; }

# step TITLE LOG COMMAND...: run a long command, showing that it is alive.
step() {
	local title=$1 log=$2 start=$SECONDS
	shift 2
	say "$title"
	if ! "$@" 2>&1 | tee "$log" | awk 'NR % 200 == 0 {
		print "  ... " NR " steps done"; fflush() }' >&2; then
		tail -n 30 "$log" >&2
		die "failed; the whole log is $log"
	fi
	say "done in $((SECONDS - start)) s"
}

# once DIR FUNCTION: fill DIR by FUNCTION unless an earlier run completed it.
once() {
	[ ! -e "$1.done" ] || return 0
	mkdir -p "${1%/*}"
	(
		flock 9
		[ ! -e "$1.done" ] || exit 0
		rm -rf "$1"
		mkdir "$1"
		"$2" "$1"
		touch "$1.done"
	) 9>"$1.lock"
}

# The Debian release whose kernels and QEMU the rig uses.
# shellcheck disable=SC2034
suite=trixie

# Where the host's apt gets Debian from.
debian_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | grep -m1 . ||
		die "apt knows no Debian mirror; run apt-get update"
}

# An apt that keeps all its state in $work, and so changes nothing on the host.
# shellcheck disable=SC2154
private_apt() { apt-get -qq -c "$work/apt.conf" "$@" >&2; }

# private_lists "deb SUITE"...: sets that up.
private_lists() {
	local mirror line signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	mirror=$(debian_mirror)
	mkdir -p "$work"/{lists/partial,archives/partial,none}
	for line; do
		echo "${line% *} $signed $mirror ${line#* } main"
	done >"$work/sources.list"
	cat >"$work/apt.conf" <<END
Dir::Etc { SourceList "$work/sources.list"; SourceParts "$work/none"; PreferencesParts "$work/none"; };
Dir::State { Lists "$work/lists"; status "/dev/null"; };
Dir::Cache "$work";
Debug::NoLocking "true";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Default-Release;
END
	private_apt update --error-on=any || die "cannot read Debian's lists for: $*"
}

check_paths() {
	[[ $top$cache != *[[:space:]:]* ]] ||
		die "kbuild cannot build under a path with a space or a colon; move $top or set FTT_CACHE"
}

# module_sources FIND_ACTION...: the files that kbuild may need, from the top directory.
module_sources() {
	find . \( -name build -o -name '.?*' -o -name firmware -o -name kernels -o -name sim \) \
		-prune -o \( -name '*.[ch]' -o -name '*.def' -o -name 'Kbuild*' -o -name 'Kconfig*' \
		-o -name protocol.mk -o -path './*/Makefile' \) "$@"
}

# link_sources DIR: make DIR mirror those files by symbolic links.
link_sources() {
	find "$1" -xtype l -delete
	(cd "$top" && module_sources -print0 | while IFS= read -rd '' file; do
		[ ! -L "$1/$file" ] || [ ! "$file" -ef "$1/$file" ] || continue
		mkdir -p "$1/${file%/*}"
		ln -sf "$top/${file#./}" "$1/$file"
	done)
}

# link_into_kernel NAME: set $linux to a source tree with this checkout as its
# drivers/accel/foundry_tt, and $objects to where it builds. Both are this process's until it ends.
link_into_kernel() {
	local source

	check_paths
	source=$("$vm/kernel" source)
	linux=$source-$1
	once "$linux" copy_kernel
	objects=$linux/.objects
	exec 8>"$linux.lock"
	flock 8
	ln -sfn "$top" "$linux/drivers/accel/foundry_tt"
	# Another checkout's objects may be newer than this one's sources.
	if [ "$(readlink "$objects/checkout")" != "$top" ]; then
		rm -rf "$objects/drivers/accel/foundry_tt"
		mkdir -p "$objects"
		ln -sfn "$top" "$objects/checkout"
	fi
}

# Hard links, which "sed -i" replaces rather than edits. The KUnit suites need no DRM, so the
# two lines go above drivers/accel.
# shellcheck disable=SC2016
copy_kernel() {
	cp -al "$source/." "$1"
	sed -i '$a source "drivers/accel/foundry_tt/Kconfig"' "$1/drivers/Kconfig"
	sed -i '$a obj-y += accel/foundry_tt/' "$1/drivers/Makefile"
}

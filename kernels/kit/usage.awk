# SPDX-License-Identifier: MIT
# Prints an image's sizes, from `size -A`, and its deepest stack, from GCC's call graphs.

function deepest(name,    callees, count, i, depth, most) {
	if (name in known)
		return known[name]
	if (name in visiting || name == "__indirect_call") {
		open_ended = open_ended || name in visiting
		return 0
	}
	visiting[name]
	count = split(calls[name], callees, " ")
	for (i = 1; i <= count; i++)
		if ((depth = deepest(callees[i])) > most)
			most = depth
	return known[name] = frame[name] + most
}

$1 == ".text" { text = $2 }
$1 == ".data" || $1 == ".bss" { data += $2 }
$1 ~ /^\.overlay/ && $2 { overlays = overlays ", " substr($1, 2) " " $2 }
$1 == "node:" && match($0, /[0-9]+ bytes \(/) { frame[$4] = substr($0, RSTART) + 0 }
$1 == "edge:" { calls[$4] = calls[$4] " " $6 }

END {
	stack = deepest("\"entry\"")
	# At worst, one of these is called from the deepest place.
	for (name in frame)
		if (indirect && name ~ indirect && deepest(name) > beyond)
			beyond = deepest(name)
	printf "  KERNEL  %s: text %d, data %d, stack %d%s%s\n", image, text, data, stack + beyond,
		open_ended ? " and recursion" : "", overlays
}

# SPDX-License-Identifier: MIT
# Says by how much an image is too large, from the linker's map of it.

function hexadecimal(text,    i, value) {
	for (i = 3; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

function complain(space, what, where,    used, limit) {
	used = symbol["ftt_" space "_used"]
	limit = symbol["ftt_" space "_limit"]
	if (used > limit)
		printf "%s: %s take %d bytes, and %s %d; %s shows what they are\n", image, what,
			used, where, limit, FILENAME
}

$2 ~ /^ftt_.*_(used|limit)$/ && $3 == "=" { symbol[$2] = hexadecimal($1) }

END {
	complain("slab", "its code and data", "the slab holds")
	complain("ram", "its variables", "private RAM less a stack holds")
}

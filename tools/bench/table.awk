# SPDX-License-Identifier: GPL-2.0-only
# Lays the figures out, and exits with 1 if a counted or modelled one misses its target.

BEGIN {
	format = "%-52s %7s %-30s %7s  %-10s  %-6s  %s\n"
	printf format, "Figure", "Value", "", "Target", "Kind", "", "Reference, on silicon"
}

$1 == "chart" { next }

NF < 6 { print; next }

{
	met = !$4 || ($4 == "<=" ? $2 + 0 <= $5 + 0 : $2 + 0 >= $5 + 0)
	missed += !met && $6 != "wall-clock"
	printf format, $1, sprintf($2 < 1000 ? "%.4g" : "%.0f", $2), $3, $4 ? $4 " " $5 : "", $6,
	       !$4 ? "" : met ? "met" : "MISSED", $7
}

END {
	print "\nNothing here ran on a card. Wall-clock figures do not decide the status."
	print missed ? missed " targets missed" : "every counted and modelled target met"
	exit missed > 0
}

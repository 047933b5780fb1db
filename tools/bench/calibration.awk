# SPDX-License-Identifier: GPL-2.0-only
# Sets the model's clocks beside silicon's, and sums the errors up as figures for table.awk.
#
# Each line has, between tabs: point, silicon, model, fitted|held out, key|tight|nothing, source.

# Keeps the errors of each kind sorted.
function insert(kind, error,    i) {
	for (i = ++count[kind]; i > 1 && errors[kind, i - 1] > error; i--)
		errors[kind, i] = errors[kind, i - 1]
	errors[kind, i] = error
}

function percentile(kind, percent) {
	return errors[kind, int((count[kind] * percent + 99) / 100)]
}

function figure(name, value, target) {
	printf "%s\t%.1f\t%%\t%s\t%d\tmodelled\t\n", name, value, target ? "<=" : "", target
}

BEGIN {
	FS = "\t"
	format = "%-64s %8s %8s %6s  %-8s %-5s  %s\n"
	printf format, "Experiment", "Silicon", "Model", "Ratio", "", "", "Source"
}

{
	ratio = $3 / $2
	error = 100 * (ratio > 1 ? ratio - 1 : 1 - ratio)
	printf format, $1, $2, $3, sprintf("%.2f", ratio), $4, $5, $6
	insert($4, error)
	if ($5 && 100 * (1 / ratio - 1) > faster)
		faster = 100 * (1 / ratio - 1)
	if ($5 && 100 * (ratio - 1) > slower)
		slower = 100 * (ratio - 1)
	if ($5 == "tight" && error > tight)
		tight = error
}

END {
	print "Times are in clocks, and the ratio is the model's over silicon's."
	split("held out,fitted", kinds, ",")
	for (k = 1; k <= 2; k++) {
		kind = kinds[k]
		figure("Median error of the " count[kind] " points " kind, percentile(kind, 50),
		       kind == "held out" ? 10 : 0)
		figure("Nine in ten of them are within", percentile(kind, 90))
		figure("All of them are within", percentile(kind, 100))
	}
	figure("No key point is faster than silicon by more than", faster, 15)
	figure("No key point is slower by more than", slower, 30)
	figure("Error of DRAM readers beside their banks", tight, 3)
}

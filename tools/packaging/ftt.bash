# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for ftt. Commands and options come from its own --help.

_ftt() {
	local word command='' words=''

	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $command || $word != [a-z]* ]] || command=$word
	done
	if [[ $2 = -* ]]; then
		words=$("$1" ${command:+"$command"} --help 2>/dev/null | grep -oe '--[a-z][a-z0-9-]*')
	elif [ -z "$command" ]; then
		words=$("$1" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p')
	elif [ "$3" = --skip ]; then
		words=$("$1" check --help | sed -n '/^Steps:/,$p' | tr '\n' ' ' |
			sed 's/^Steps:\|with --all\|[,;.]//g')
	elif [ "$3" = op ]; then
		words=$("$1" op --help | sed -n '/^Ops:/,/^$/s/^  \([a-z_]*\).*/\1/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2" | sort -u)
}
complete -o default -F _ftt ftt

# shellcheck shell=bash
# Completion for bash. It reads --help, which each program prints from its option table.

_fz() {
	local program=$1 word=$2 previous=$3 help line choices
	# After --, there is the target's own command.
	if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
		[ "$previous" != -- ] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return 0
	fi
	help=$("$program" --help 2>/dev/null | grep -E '^ +-')
	[[ ! $previous =~ ^-[a-zA-Z-]+$ ]] || line=$(grep -E -m 1 " $previous(, --[a-z-]+)? [A-Z]" <<<"$help")
	# A description that ends in "a, b or c" lists the values.
	if [[ ${line-} =~ (\ \ |:\ )(([a-z-]+,\ )+[a-z-]+)\ or\ ([a-z-]+)$ ]]; then
		choices="${BASH_REMATCH[2]//,/} ${BASH_REMATCH[4]}"
	elif [[ $word == -* ]]; then
		choices=$(grep -oE -e '--[a-z][a-z-]*' <<<"$help" | sort -u)
	fi
	mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _fz fz-{agent,bisect,campaign,ci,cluster,corpus,dedup,embed,file,gen,inputs,label} \
	fz-{mine,python,reduce,report,review,run,summarize,target}

# shellcheck shell=sh
# records FILE... [FLAG...]: the start of fz-try. Prints a record for each file, with the flags.
records() {
	flags=
	for word; do
		shift
		case $word in
		-*[!A-Za-z0-9_=+.,:-]*) echo "fz-try: $word: left out, for the characters in it" >&2 ;;
		-*) flags=$flags${flags:+,}\"$word\" ;;
		*) set -- "$@" "$word" ;;
		esac
	done
	fz-mine -q --whole -- "$@" | sed "s/}\$/${flags:+,\"flags\":[$flags]}}/"
}

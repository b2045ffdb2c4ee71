# shellcheck shell=bash
# The pipeline of most examples. Their `run` scripts source this file, having set
#
#   here      their folder, which holds target.json and history/
#   about     what the target is, for a model
#   lang      the language of its programs
#   spliced   how many programs to make by splicing, unless -s is given
#   reduce    true or false: whether findings are shrunk
#   verdicts  those that count; by default crash,violation
#   cover     true if the target is instrumented, to follow its coverage
#
# It reads the options, and defines `fuzz`. With $FZ_MODEL set, a model first writes programs.
: "${here:?}" "${about:?}" "${lang:?}" "${spliced:?}" "${reduce:?}"
: "${verdicts:=crash,violation}" "${cover:=false}"
PATH=${FZ_BIN:-$here/../../bin}:$PATH

model_programs=40 folder=$here/../../.build/${here##*/} history=$here/history
while getopts s:n:o:H: option; do
	case $option in
	s) spliced=$OPTARG ;;
	n) model_programs=$OPTARG ;;
	o) folder=$OPTARG ;;
	H) history=$OPTARG ;;
	*)
		echo "usage: run [-s SPLICED_PROGRAMS] [-n MODEL_PROGRAMS] [-o FOLDER]" \
			"[-H HISTORY_FOLDER] [-- TARGET_OPTION...]" >&2
		exit 2
		;;
	esac
done
target=(--target "$here/target.json" -j "$(nproc)" "${@:OPTIND}")
subject=(--about "$about" --lang "$lang")
command -v fz-run >/dev/null || { echo "fz: run \`make ready\` first" >&2; exit 2; }

# Status 1 means that some records failed, as when a small model rambles. The rest went through.
carry_on() { [ $? -eq 1 ]; }

shrink() {
	if $reduce; then
		fz-reduce "${target[@]}" --time 15 --where '.dedup.duplicate != "yes"' |
			fz-dedup --keep-rulings "${trust[@]}"
	else
		cat
	fi
}

fuzz() {
	mkdir -p "$folder"
	folder=$(realpath "$folder")
	rm -f "$folder"/{stats.ndjson,corpus.ndjson,map}
	local follow=() keep=() trust=()
	if $cover; then
		follow=(--follow "$folder/corpus.ndjson")
		keep=(--keep "$folder/corpus.ndjson" --cover "$folder/map")
	fi
	# The harnesses name the operator, edit or property violated, so equal signatures merge.
	[[ $verdicts != *violation* ]] || trust=(--trust-symptoms)

	fz-mine --whole "$history" >"$folder/history.ndjson"
	if [ "${FZ_MODEL:-builtin}" != builtin ]; then
		echo "Asking $FZ_MODEL for $model_programs programs" >&2
		fz-gen "${subject[@]}" -n "$model_programs" "$folder/history.ndjson" || carry_on
	fi >"$folder/written.ndjson"

	echo "Running the starting programs and $spliced spliced ones, in $folder" >&2
	fz-gen -q --strategy splice --echo -n "$spliced" "${follow[@]}" "$folder"/{history,written}.ndjson |
		fz-run "${target[@]}" "${keep[@]}" --only "$verdicts" --stats "$folder/stats.ndjson" |
		fz-summarize "${subject[@]}" | fz-embed | fz-cluster |
		fz-dedup "${subject[@]}" "${trust[@]}" | shrink >"$folder/findings.ndjson" || carry_on

	fz-report --stats "$folder/stats.ndjson" "$folder/findings.ndjson"
	fz-report --stats "$folder/stats.ndjson" --format html "$folder/findings.ndjson" \
		>"$folder/report.html"
	echo "The same report as a page: $folder/report.html" >&2
}

load live

@test "a real model summarizes, embeds and judges" {
	jq -nc '{id: 1, text: "Sorting an empty list crashes the interpreter."},
		{id: 2, text: "Dates are printed in the wrong time zone."},
		{id: 3, text: "The VM segfaults when sort is called on a list with no items."}' >in
	fz-summarize in >summarized
	jq -se --arg model "$FZ_MODEL" \
		'all(.summary_model == $model and (.summary | split(" ") | length | . > 0 and . <= 55))' summarized

	fz-embed in | fz-cluster >embedded
	same "$(fz-dedup -m builtin embedded | jq 'select(.id == 3).dedup.related[0].id')" 1
	same "$(fz-dedup embedded | jq -r .dedup.by | xargs)" "builtin $FZ_MODEL $FZ_MODEL"
}

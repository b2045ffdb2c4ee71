#!/usr/bin/env bats
load adapters

setup_file() {
	use_pytest
}

action() {
	FZ_BIN=${FZ_BIN:-$ROOT/bin} GITHUB_STEP_SUMMARY=$PWD/summary \
		"$PEER/python" "$ROOT/tests/extra/run-action.py" "$ROOT/tools/action" "$@"
}

@test "the Action and its sample workflow pass actionlint" {
	PATH=$PATH:$CACHE/actionlint/bin
	if ! command -v actionlint; then
		command -v micromamba || skip 'needs actionlint, or micromamba to install it'
		micromamba create -q -y -p "$CACHE/actionlint" --override-channels -c conda-forge actionlint
	fi
	git init -q
	mkdir -p fz/tools .github/workflows
	cp -R "$ROOT/tools/action" fz/tools
	cp fz/tools/action/workflow.yml .github/workflows
	action --as-workflow >.github/workflows/steps.yml
	actionlint
	sed -i 's/api-key:/key:/' .github/workflows/workflow.yml
	run -1 actionlint
	contains "$output" 'input "key" is not defined in action'
}

@test "the Action's steps report, fail on new bugs only, and give the key to fz-gen alone" {
	git init -q
	project pytest
	cd ..
	mkdir spies
	for tool in fz-run fz-gen; do
		printf '#!/bin/sh\nenv >>"%s.env"\nexec "%s" "$@"\n' "$PWD/$tool" "$(command -v $tool)" >spies/$tool
	done
	chmod +x spies/*
	serve "$ROOT/tests/servers/model.py" --provider openai --log requests '{"text": "{\"cents\": 6, \"people\": 0}"}'
	export FZ_BIN=$PWD/spies
	local with=('working-directory=my shop' paths=tests/test_shop.py::test_shares_add_up fail=new
		model=openai:gpt-6.1-terra budget=1 api-key=sk-hush-hush $'options=--count=0\r\n --ask=1\n--timeout=120\n--base-url='"$URL/v1")

	run -3 action "${with[@]}"
	local outputs=${lines[-1]}
	# Each step prints only while workflow commands are off.
	same "$(sed '/^::stop-commands::/,/^::[0-9a-f]*::$/d' <<<"$output")" "$outputs"
	same "$(jq -r .bugs <<<"$outputs")" 1
	contains "$(cat summary)" 'ZeroDivisionError in shop.py:split_bill'
	contains "$(cat summary)" 'test_shares_add_up` | 0 | 2 | 0 |' # the input, and it shrunk
	contains "$(cat "$(jq -r .junit <<<"$outputs")")" 'failures="1"'
	same "$(jq -c '.runs[0].results[].locations[0].physicalLocation | [.artifactLocation.uri, .region.startLine]' \
		"$(jq -r .sarif <<<"$outputs")")" '["my%20shop/tests/test_shop.py",12]'
	contains "$(cat requests)" 'Bearer sk-hush-hush'
	grep -q hush fz-gen.env
	run -1 grep -r hush fz-run.env summary 'my shop/.llm-fuzz'

	run -0 action "${with[@]}"
	same "$(jq -r .bugs <<<"${lines[-1]}")" 0
	run -2 action "${with[@]}" budget=
}

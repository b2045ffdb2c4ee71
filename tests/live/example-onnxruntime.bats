#!/usr/bin/env bats
# examples/onnxruntime, on the version that it installs.

load ../common

EXAMPLE=$ROOT/examples/onnxruntime

setup_file() {
	PATH=$("$ROOT/examples/common/python-env" onnxruntime):$PATH
}

judge() {
	fz-run -k --target "$EXAMPLE/target.json" --timeout 300 --patience 100 "$@" |
		jq -r '.run.signature // .verdict'
}

@test "the starting programs are valid and raise no alarm" {
	same "$(fz-mine --whole "$EXAMPLE/history" | judge | uniq)" ok
}

@test "the bugs in the README are found, and blamed on their passes" {
	same "$(jq -Rsc 'scan("(?s)\ng \\(.*?\n}") | {code: .}' "$EXAMPLE/README.md" | judge)" \
		"SimplifiedLayerNormFusion: fails only when optimized
Pad_Fusion: fails only when optimized"
}

@test "wrong values are a finding, and rounding, random and broken models are not" {
	cat >planted.py <<-'PYTHON'
		# The real harness, with an optimizer that turns Sin into Cos.
		import os, runpy, sys, onnxruntime
		real = onnxruntime.InferenceSession
		def planted(model, options, *rest, **named):
		    wrong = options.graph_optimization_level != onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
		    return real(model.replace(b"Sin", b"Cos") if wrong else model, options, *rest, **named)
		onnxruntime.InferenceSession = planted
		sys.path.insert(0, os.environ["FZ_TARGET_DIR"])
		run = runpy.run_path(sys.path[0] + "/harness.py")["run"]
	PYTHON
	local head='g (float[99] x) => (float[99] y) <float c = {1.0}>'
	programs "$head { y = Sin(x) }" "$head { a = Div(c, x) b = Mul(a, x) y = Floor(b) }" \
		"$head { y = RandomNormalLike(x) }" "$head { y = Sin(z) }" >programs.ndjson
	same "$(judge programs.ndjson -- python3 "$ROOT/bin/fz-python" --harness ./planted.py @@)" \
		"unknown pass: wrong values
ok
rejected
rejected"
}

#!/usr/bin/env bats
# examples/pytorch, on a real PyTorch. Each fz-run pays for its import, so a test judges many programs.

load ../common

setup_file() {
	PATH=$("$ROOT/examples/common/python-env" pytorch):$PATH
}

# judge [OPTION...]: the verdict and signature of each record.
judge() {
	fz-run -k --target "$ROOT/examples/pytorch/target.json" --timeout 300 --patience 100 "$@" |
		tee results.ndjson | jq -r '[.verdict, .run.signature // empty] | join(": ")'
}

# plant OPERATOR KEY FUNCTION: a line that replaces one of PyTorch's own kernels.
plant() {
	echo "planted = torch.library.Library('aten', 'IMPL'); planted.impl('$1', $3, '$2')"
}

# sine BACKWARD JVP: lines that give torch.sin these derivatives.
sine() {
	cat <<-PYTHON
		class Sine(torch.autograd.Function):
		    def forward(ctx, x):
		        ctx.x = x.detach()
		        return torch.cos(x - torch.pi / 2)
		    def backward(ctx, g): return g * ctx.x.$1()
		    def jvp(ctx, t): return t * ctx.x.$2()
	PYTHON
	plant sin AutogradCPU Sine.apply
}

@test "a planted wrong gradient is caught, with its operator and mode" {
	local slightly
	slightly=$(plant tanh_backward CPU 'lambda g, y: g * (1 - y * y) * 1.01')
	programs "$(sine sin cos); torch.randn(3).exp().sin().sum()" \
		"$(sine cos sin); torch.sin(torch.randn(3))" \
		"$slightly; torch.tanh(torch.randn(3, dtype=torch.bfloat16))" \
		"$slightly; torch.randn(3).tanh(); 1 / 0" \
		"$(sine cos cos); torch.randn(3).sin()" >programs.ndjson
	same "$(judge programs.ndjson)" "violation: sin: wrong reverse gradient
violation: sin: wrong forward gradient
violation: tanh: wrong reverse and forward gradient
violation: tanh: wrong reverse and forward gradient
ok"
}

@test "200 correct programs, with kinks, random operators and low precision, raise no alarm" {
	PYTHONPATH=$ROOT/tests/bench python3 -B -c 'import long_pytorch, json
for code in long_pytorch.correct_programs(): print(json.dumps({"code": code}))' >programs.ndjson
	same "$(judge programs.ndjson | uniq -c | xargs)" "200 ok"
	[ "$(grep -c numerical results.ndjson)" -ge 180 ]
}

@test "errors are rejected, and a failed internal assertion is a crash" {
	programs 'torch.ones(2) @ torch.ones(3)' 'x = (' 'raise SystemExit(3)' \
		"raise RuntimeError('false INTERNAL ' + 'ASSERT FAILED at a.cpp')" >programs.ndjson
	same "$(judge programs.ndjson | cut -d : -f 1 | xargs)" "rejected rejected rejected crash"
}

@test "a finding that an earlier program caused is marked as flaky" {
	programs "$(plant tanh_backward CPU 'lambda g, y: g'); torch.kept = planted" \
		'torch.randn(3).tanh()' 'torch.randn(3).tanh()' >programs.ndjson
	same "$(judge programs.ndjson | cut -d : -f 1 | xargs)" "ok violation ok"
	same "$(jq 'select(.verdict == "violation").run.flaky' results.ndjson)" true
}

@test "a second device is compared with the CPU" {
	# PyTorch's lazy tensors are a device with kernels of its own, which needs no GPU.
	local start='import torch._lazy.ts_backend as b; b.once = getattr(b, "once", 0) or [b.init()]'
	local wrong rounding
	wrong=$(plant sinh Lazy 'lambda x: x.exp() / 2')
	rounding=$(plant ceil Lazy 'lambda x: -(x * -(1 + 1e-15)).floor()')
	programs "$start; torch.randn(3).sinh()" "$start; $wrong; torch.randn(3).sinh()" \
		"$start; $rounding; torch.tensor([1.0, 2.0]).ceil()" \
		"$start; F.dropout(torch.ones(9)).sort(); torch.empty_like(torch.ones(9))" >programs.ndjson
	same "$(judge --env FZ_TORCH_DEVICE=lazy programs.ndjson)" "ok
violation: sinh: cpu and lazy differ
ok
ok"
	same "$(grep -c 'compared with lazy' results.ndjson)" 4
}

@test "eager is compared with compiled, in values and in shape" {
	local ints='torch.arange(3) - 1'
	programs "$(plant heaviside CPU 'lambda x, at_zero: x + 0'); torch.heaviside($ints, $ints)" \
		"$(plant flip CPU 'lambda x, dims: x[:1] + 0'); torch.flip($ints, [0])" \
		"torch.heaviside($ints, $ints).flip(0)" >programs.ndjson
	same "$(judge programs.ndjson)" "violation: heaviside: eager and compiled differ
violation: flip: eager and compiled differ in shape or type
ok"
}

@test "the checks see the strides that the program used, and leave PyTorch's conventions alone" {
	local contiguous_only
	contiguous_only=$(plant heaviside CPU 'lambda x, at_zero: (x > 0) * (1 + (x.stride() != (1,)))')
	programs "$contiguous_only; x = torch.arange(1, 7)"{,[::2],'[:1].expand(3)'}'; torch.heaviside(x, x)' \
		'torch.linalg.pinv(torch.rand(3, 3), rtol=0.5); torch.linalg.svd(torch.rand(2, 3))' \
		'torch.linalg.cholesky_ex(1.1 - torch.eye(3)); torch.gt(torch.rand(3), 2, out=torch.rand(3))' \
		>programs.ndjson
	same "$(judge programs.ndjson | cut -d : -f 1 | xargs)" "ok violation violation ok ok"
}

@test "calls are valid, reach many operators, and use every kind of tensor" {
	fz-gen -s calls --target "$ROOT/examples/pytorch/target.json" -n 60 --seed 1 /dev/null >made
	jq -r .code made >code.py
	python3 -m py_compile code.py
	[ "$(grep -oP '^try: r\d+ = \K[\w.]+' code.py | sort -u | wc -l)" -ge 250 ]
	for kind in '((0, 3))' '.transpose(' '[..., 1]' '.expand(' '.unfold(' '.to_sparse(' bfloat16 cdouble 'out=('; do
		grep -qF "$kind" code.py
	done
	run -1 grep -E 'empty|resize|unsafe' code.py
}

@test "one command goes from starting programs to a report" {
	mkdir 'my history'
	cp "$ROOT"/examples/pytorch/history/{distances,views}.py 'my history'
	run -0 --separate-stderr "$ROOT/examples/pytorch/run" -s 0 -o 'my results' -H 'my history' -- -j 1 --timeout 300
	contains "$output" "cosine_similarity: wrong reverse gradient"
	same "$(jq -r .verdict 'my results/findings.ndjson')" violation
	[ -s 'my results/report.html' ]
}

#!/usr/bin/env bats
# Completion in real shells, typed into a terminal.

load common

teardown() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" kill-server 2>/dev/null || true
}

shows() {
	contains "$(tmux -S tmux capture-pane -p -J)" "$1" 2>/dev/null
}

# completes TYPED EXPECTED_LINE
completes() {
	tmux -S tmux send-keys C-u C-l
	tmux -S tmux send-keys -l "$1"$'\t'
	eventually shows "ready> $2" || { tmux -S tmux capture-pane -p; false; }
}

try_shell() {
	touch history.ndjson
	tmux -S tmux -f /dev/null new-session -d -x 120 "$@" 3>&-
	eventually shows 'ready>'
	completes 'fz-run --crash-o' 'fz-run --crash-on'
	completes 'fz-run -k --only mis' 'fz-run -k --only mismatch'
	completes 'fz-report --format sa' 'fz-report --format sarif'
	completes 'fz-gen -s evo' 'fz-gen -s evolve'
	completes 'fz-gen -q hist' 'fz-gen -q history.ndjson'
	completes 'fz-gen --follow hist' 'fz-gen --follow history.ndjson'
	completes 'fz-campaign --sshloginf' 'fz-campaign --sshloginfile'
	completes 'fz-run -- fz-summ' 'fz-run -- fz-summarize'
}

@test "bash completes options, their values, files and the target's command" {
	echo ". '$ROOT/tools/completion/fz.bash'; PS1='ready> '" >rc
	try_shell env HISTFILE= bash --noprofile --rcfile rc
}

@test "zsh does too" {
	echo "fpath+=('$ROOT/tools/completion'); autoload compinit; compinit -uD; bindkey -e; PS1='ready> '" >.zshrc
	try_shell env ZDOTDIR="$PWD" zsh -d
}

@test "both know every program" {
	pages=$(basename -s .1 "$ROOT"/man/*.1 | grep -v '^fz-campaign-') # which users never type
	same "$(head -n 1 "$ROOT/tools/completion/_fz" | tr ' ' '\n' | tail -n +2)" "$pages"
	same "$(bash -c '. "$0"; complete -p' "$ROOT/tools/completion/fz.bash" | sed 's/.* //' | sort)" "$pages"
}

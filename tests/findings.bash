# shellcheck shell=bash
# Records for the tests of the tools that show findings.

# crash ID SIGNATURE CODE [FILTER]: a reproduced crash, changed by a jq filter.
crash() {
	jq -nc --arg id "$1" --arg signature "$2" --arg code "$3" '{$id, $code, verdict: "crash",
		run: {$signature, flaky: false, command: ["cat", "@@"], file: "prog.c"}} | '"${4:-.}"
}

# duplicate_of ID: a filter for `crash`.
duplicate_of() {
	echo ".dedup = {duplicate: \"yes\", of: \"$1\", by: \"signature\"}"
}

# hostile: findings with markup, mentions and controls in every field that is ever shown.
hostile() {
	jq -nc '("</script></pre><img src=x onerror=alert(1)> @octocat #1 [a](http://b) ]]> &amp; `x`\n```\n" +
		"~~~\n# heading\n\u001b]0;title\u0007\u001b[31m\u009b\u202e\r\u0000" + "`" * 300 + "\n@octocat <b>") as $x |
		{id: $x, code: $x, stdin: $x, files: {"a`<b>\n": $x}, verdict: "crash", title: $x, text: $x, lang: $x,
		 summary: $x, summary_model: $x, topic: $x, url: $x, gen: {model: $x, strategy: $x},
		 error: {message: $x}, cluster: {id: $x},
		 run: {signature: $x, frames: [$x, $x, $x, $x], flaky: false, stdout: $x, stderr: $x, file: $x,
			command: ["cat", $x], env: [$x, "A"], env_values: {A: $x}, copy: [$x], expect: $x,
			target: {path: $x, hash: $x}, others: [{command: $x, stdout: $x}]}} |
		., (.id = 2 | .dedup = {duplicate: "yes", of: $x, by: $x}), {text: $x, cluster}, {title: $x, review: "bad"}'
}

# has_no_controls FILE
has_no_controls() {
	iconv -f utf-8 -t utf-8 "$1" >/dev/null &&
		same "$(LC_ALL=C.UTF-8 grep -acP '[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]' "$1")" 0
}

# is_inert_markdown FILE...: outside code, a real parser finds nothing of the hostile text.
is_inert_markdown() {
	python3 -c 'import subprocess, sys, xml.etree.ElementTree as xml
for path in sys.argv[1:]:
    tree = xml.fromstring(subprocess.check_output(["cmark", "--to", "xml", path]))
    nodes = [(node.tag.split("}")[1], node.text or "") for node in tree.iter()]
    assert any(tag == "code_block" and "@octocat" in text for tag, text in nodes), path
    for tag, text in nodes:
        assert tag not in ("html_block", "html_inline", "link", "image"), (path, tag)
        assert tag != "text" or not any(part in text for part in ("@", "#1", "heading", "<", "`")), (path, text)' "$@"
}

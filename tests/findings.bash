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
			command: ["cat", $x], env: [$x], expect: $x, target: {path: $x, hash: $x},
			others: [{command: $x, stdout: $x}]}} |
		., (.id = 2 | .dedup = {duplicate: "yes", of: $x, by: $x}), {text: $x, cluster}, {title: $x, review: "bad"}'
}

# has_no_controls FILE
has_no_controls() {
	python3 -c 'import re, sys
text = open(sys.argv[1], newline="", encoding="utf-8").read()
sys.exit(bool(re.search("[\0-\b\v-\x1f\x7f-\x9f\u202e]", text)))' "$1"
}

# is_inert_markdown FILE: outside code, a real parser finds nothing of the hostile text.
is_inert_markdown() {
	cmark --to xml "$1" | python3 -c 'import sys, xml.etree.ElementTree as xml
nodes = [(node.tag.split("}")[1], node.text or "") for node in xml.parse(sys.stdin).iter()]
assert any(tag == "code_block" and "@octocat" in text for tag, text in nodes)
for tag, text in nodes:
    assert tag not in ("html_block", "html_inline", "link", "image"), tag
    assert tag != "text" or not any(part in text for part in ("@", "#1", "heading", "<", "`")), text'
}

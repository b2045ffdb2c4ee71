#include "syntax/transcript.h"

FZ_PATTERN(shell_prompt,
           "^(?:\\([\\w.-]+\\) )?(?:[$%]|\xe2\x9d\xaf|\\[?[\\w.-]+@[\\w.-]+[: ][^$#%\\n]*[$#%]"
           "|[~/][\\w/.-]* ?[$#]|(?:PS )?[A-Z]:\\\\[^>\\n]*>) (?!=)");
/* A lone ">" is also an operator, so it is a prompt only where it begins the block. */
FZ_PATTERN(repl_prompt,
           "^(?:>>> |In \\[\\d+\\]: |irb\\S*?[>*] |\\[\\d+\\] pry\\(\\w+\\)[>*] "
           "|(?:sqlite|mysql|julia|scala|ghci|jshell|js|d8|qjs|php) ?> |\\w+=# )|\\A>>? ");
FZ_PATTERN(repl_line,
           "^(?:>{1,3}| *\\.\\.\\.[:>]?|In \\[\\d+\\]:|irb\\S*?[>*\"']|\\[\\d+\\] pry\\(\\w+\\)[>*]"
           "|(?:sqlite|mysql|julia|scala|ghci|jshell|js|d8|qjs|php) ?>| +->|\\w+[=(-]#)(?: |$)");

FZ_PATTERN(
	output_start,
	"^(?:\\s*(?:Traceback|trace) \\(most recent call|==\\d+==|={20,}$|\\s*#\\d+ +(?:0x|\\w+ \\()"
	"|[^\\s:\"'(]+:\\d+(?::\\d+)?:(?: |in )|\\S+: In (?:function|instantiation)|In file included"
	"|(?:\\w+: )?(?:[Ss]egmentation fault|Aborted|Bus error|Illegal instruction)"
	"|\\[\\d+\\] +\\d+ |\\w*Sanitizer:|ASAN:|SUMMARY: |Program (?:received|terminated)"
	"|\\((?:gdb|lldb)\\) |thread '.*' panicked|panic: |goroutine \\d|Exception in thread"
	"|(?:Uncaught )?[\\w.]*(?:Error|Exception): |(?:[\\w+-]+: )?(?:fatal )?(?:error|warning)(?:\\[\\w+\\])?: "
	"|\\s+at \\S+ ?\\(.*:\\d+\\)$|\\s+File \".*\", line \\d|stack traceback:|Stack dump:"
	"|\\S+: \\S+:\\d+: |diff --git |--- a/|@@ -\\d)");

bool
fz_is_prose_line(struct fz_span line)
{
	FZ_PATTERN(prose,
	           "^\\s*(?:[*-] |\\d+\\. )?\\**(?:(?:[A-Z][a-z]+|I|A)(?:(?:'|\xe2\x80\x99)[a-z]+)?"
	           "(?:[,!]? (?:[a-z]+|I)\\b|[:!.]\\**(?: |$))|(?:[A-Za-z']+,? ){6})");
	/* The middle or end of a sentence, which may well quote code or stop at a semicolon. */
	FZ_PATTERN(
		wrapped,
		"^(?![^\\n]*(?:#|//|/\\*|--))(?:[a-z][^\"'=]*? (?:the|an|that|which|through|would|was) [a-z]|\\S.* [a-z]{2,}\\.$)");
	FZ_PATTERN(statement, "[;{}]\\s*$");

	return fz_matches(&wrapped, line, NULL) ||
	       (fz_matches(&prose, line, NULL) && !fz_matches(&statement, line, NULL));
}

bool
fz_is_code_line(struct fz_span line)
{
	FZ_PATTERN(
		code,
		"[;{}]\\s*$|^\\s*(?:#\\s*(?:include\\s*[<\"]|(?:define|ifn?def|pragma) \\w)|<\\?php"
		"|(?:def|fn|func|function|sub) [\\w.?!=]+\\s*(?:\\(|$)|(?:class|module) [A-Z][\\w:]*\\s*(?:[<(:]|$)"
		"|import [\\w.]+(?: as \\w+)?$|from [\\w.]+ import |require ['\"]|package \\w+$|end$"
		"|(?:(?:let|var|const|local|val) )?[\\w$@.\\[\\]]+(?:, [\\w$@*]+)* [-+*|:]?= \\S|[a-z_]\\w*=[\\[({\"']"
		"|(?:[\\w$@.:!?]+|[\\[(\"'].*\\.\\w+)\\(.*\\)$|(?:puts|print|p|raise|assert) [^a-z ]"
		"|(?:\\[.*\\]|\".*\"|\\(.*\\)|[A-Z]\\w*)\\.[a-z_]+[!?]?(?:[ .(]|$)(?<!\\.md|\\.txt)"
		"|(?:for|if|while|with) .*[\\])\\d]:$|.*[\\w)] do(?: \\|.*\\|)$|[\\w.]+\\.\\w+ do$"
		"|\\((?:def\\w*|let|module) |(?:SELECT|CREATE|INSERT) )");

	/* Long lines are data, and would make the patterns slow. */
	line.len = FZ_MIN(line.len, 2000);
	return fz_matches(&code, line, NULL) && !fz_is_prose_line(line) &&
	       !fz_matches(&output_start, line, NULL);
}

bool
fz_is_prompt_line(struct fz_span line)
{
	return fz_matches(&shell_prompt, line, NULL) ||
	       (line.len && (*line.at != '>' || (line.len > 2 && line.at[2] == '>')) &&
	        fz_matches(&repl_prompt, line, NULL));
}

bool
fz_has_code_line(struct fz_span text)
{
	for (struct fz_span line; fz_take_line(&text, &line);)
		if (fz_is_code_line(line))
			return true;
	return false;
}

/* Prompts that follow code are part of it, as in a docstring. */
static bool
is_session(struct fz_span text)
{
	struct fz_match prompt;

	return fz_matches(&repl_prompt, text, &prompt) &&
	       !fz_has_code_line((struct fz_span){ text.at, prompt.group[0].at - text.at });
}

static void
add_typed(struct fz_buf *code, struct fz_span session)
{
	struct fz_match prompt;

	for (struct fz_span line; fz_take_line(&session, &line);)
		if (fz_matches(&repl_line, line, &prompt))
			fz_buf_line(code, fz_span_after(line, prompt.group[0]));
}

/* Inputs that a fuzzer found resemble no statement, but they do have brackets right after words. */
static bool
could_be_code(struct fz_span text)
{
	FZ_PATTERN(punctuation,
	           "[\\w\\])][(\\[{]|^[a-z_]\\w*=\\S+$|^\\s*[\\w\"')\\]]+\\.\\w+ (?:do|\\d+)$");

	for (struct fz_span line; fz_take_line(&text, &line);)
		if (fz_is_code_line(line) ||
		    (fz_matches(&punctuation, line, NULL) && !fz_is_prose_line(line)))
			return true;
	return false;
}

/* Output lasts until code begins a new paragraph. */
static void
add_without_output(struct fz_buf *code, struct fz_span text, bool surely_code)
{
	struct fz_buf kept = { 0 };
	bool in_output = false, after_blank = false;

	for (struct fz_span line; fz_take_line(&text, &line); after_blank = fz_is_blank(line)) {
		if (fz_matches(&output_start, line, NULL))
			in_output = true;
		else if (in_output && after_blank && fz_is_code_line(line))
			in_output = *line.at == ' ' || *line.at == '\t';
		if (!in_output)
			fz_buf_line(&kept, line);
	}
	if (surely_code || could_be_code(fz_buf_span(&kept)))
		fz_buf_dedented(code, fz_buf_span(&kept));
	fz_buf_free(&kept);
}

/* One command, and all that follows it up to the next prompt. */
static void
add_command(struct fz_buf *code, struct fz_span command)
{
	FZ_PATTERN(here_document, "\\A(?>.*?<<-? ?['\"]?(\\w+)['\"]?.*\\n)((?s).*?)^(?:> )?\\1$");
	FZ_PATTERN(shown_file, "\\Acat (?!.*\\.(?:log|out)$|/proc/|/etc/)[^|\\n]*\\n((?s).*)");
	FZ_PATTERN(
		argument,
		"\\A(?:.*? (?:-[ec]|--eval)|(?:echo|printf)(?= .*[|>])) (?|'([^']+)'|\"([^\"]+)\")");
	FZ_PATTERN(continuation, "^> ?");
	struct fz_match match;
	struct fz_span line;

	if (fz_matches(&here_document, command, &match)) {
		struct fz_buf body = { 0 };

		fz_buf_add(&body, match.group[2].at, match.group[2].len);
		if (body.data[0] == '>')
			fz_substitute(&body, &continuation, "");
		fz_buf_dedented(code, fz_buf_span(&body));
		fz_buf_free(&body);
	} else if (fz_matches(&shown_file, command, &match) ||
	           fz_matches(&argument, command, &match)) {
		add_without_output(code, match.group[1], true);
	} else if (fz_take_line(&command, &line) && fz_matches(&repl_prompt, command, NULL)) {
		add_typed(code, command);
	}
}

void
fz_block_code(struct fz_buf *code, struct fz_span block, enum fz_block kind)
{
	for (bool first = true, more = true; more; first = false) {
		struct fz_match prompt;
		struct fz_span part = block;

		if ((more = fz_matches(&shell_prompt, block, &prompt))) {
			part.len = prompt.group[0].at - block.at;
			block = fz_span_after(block, prompt.group[0]);
		}
		if (first && is_session(part))
			add_typed(code, part);
		else if (!first || kind == FZ_BLOCK_SHELL)
			add_command(code, part);
		else
			add_without_output(code, part, kind == FZ_BLOCK_CODE);
	}
}

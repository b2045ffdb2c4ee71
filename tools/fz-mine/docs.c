/* A record for each section of documentation. */
#include "mine.h"
#include "rules.h"
#include "syntax/extract.h"

#include <cmark.h>

#define MAN "[1-9][a-z]*|man|mdoc"

FZ_INCLUDE_TEXT(page_table, "tools/fz-mine/pages.txt");

struct heading {
	size_t line; /* from 1 */
	char *title;
};

typedef FZ_ARRAY(struct heading) heading_list;

static char *
plain_text(cmark_node *heading)
{
	cmark_iter *walk = cmark_iter_new(heading);
	struct fz_buf text = { 0 };

	fz_buf_puts(&text, "");
	while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
		cmark_node *node = cmark_iter_get_node(walk);

		if (cmark_node_get_type(node) == CMARK_NODE_TEXT ||
		    cmark_node_get_type(node) == CMARK_NODE_CODE)
			fz_buf_puts(&text, cmark_node_get_literal(node));
	}
	cmark_iter_free(walk);
	return text.data;
}

static void
find_markdown_headings(heading_list *headings, struct fz_span text)
{
	cmark_node *document = cmark_parse_document(text.at, text.len, CMARK_OPT_DEFAULT);

	for (cmark_node *node = cmark_node_first_child(document); node;
	     node = cmark_node_next(node))
		if (cmark_node_get_type(node) == CMARK_NODE_HEADING)
			FZ_PUSH(*headings, (struct heading){ cmark_node_get_start_line(node),
			                                     plain_text(node) });
	cmark_node_free(document);
}

/* Underlined titles, and the entries of a reference manual in reStructuredText. */
static void
find_plain_headings(heading_list *headings, struct fz_span text)
{
	FZ_PATTERN(
		heading,
		"^(?|(?:[=~^*#+-]{3,}\\n *)?(\\S.*)\\n[=~^*#+\"-]{3,} *$"
		"| *\\.\\. (?:\\w+:)?(?:function|method|class|classmethod|macro|option):: +(.+))");
	size_t line = 1;

	for (struct fz_match match; fz_matches(&heading, text, &match);) {
		struct fz_span rest = fz_span_after(text, match.group[0]);

		FZ_PUSH(*headings,
		        (struct heading){ line + count_lines(text.at, match.group[0].at),
		                          fz_copy(match.group[1].at, match.group[1].len) });
		line += count_lines(text.at, rest.at);
		text = rest;
	}
}

/* In reStructuredText indentation is mostly prose, so only its code blocks are passed on, as
 * fences. */
static void
fence_rst_code(struct fz_buf *fenced, struct fz_span text)
{
	FZ_PATTERN(
		block,
		"^(?|( *)\\.\\. (?:code-block|code|sourcecode|doctest|testcode):: *(\\S*)\\n(?: +:.*\\n)*+"
		"((?:\\n*+\\1 .*\\n)++)|( *+)(?!\\.\\. ).*::()\\n((?:\\n*+\\1 .*\\n)++)|()()( *>>> .*\\n(?:.+\\n)*+))");

	for (struct fz_match match; fz_matches(&block, text, &match);
	     text = fz_span_after(text, match.group[0]))
		fz_buf_printf(fenced, "```%.*s\n%.*s```\n", (int)match.group[2].len,
		              match.group[2].at, (int)match.group[3].len, match.group[3].at);
}

struct section {
	const char *title, *text, *url;
};

/* Only the first program of a section has its text, so that no prompt is made of it twice. */
static struct fz_record *
start_record(const struct origin *origin, const struct fz_language *language, const char *label,
             size_t line)
{
	struct section *section = origin->data;
	struct fz_record *record =
		new_record(language, section->title, section->text, section->url);

	(void)label, (void)line;
	section->text = NULL;
	return record;
}

/* Blocks of Rust, and those with a main function each, are programs that cannot be joined. */
static void
emit_programs(const char *path, struct section *section)
{
	FZ_PATTERN(block, "^ *+```+ *+([\\w+#].*\\n)((?:(?! *```).*+\\n)*+) *```");
	FZ_PATTERN(rust, "\\A(?:rust|rs)\\b");
	FZ_PATTERN(has_main, "\\b(?:int|void|func|fn) main *\\(|^(?i:program) \\w");
	FZ_ARRAY(struct fz_match) programs = { 0 };
	struct fz_span rest = fz_span_of(section->text);
	bool any_rust = false;

	for (struct fz_match match; fz_matches(&block, rest, &match);
	     rest = fz_span_after(rest, match.group[0])) {
		bool is_rust = fz_matches(&rust, match.group[1], NULL);

		if (is_rust || fz_matches(&has_main, match.group[2], NULL))
			FZ_PUSH(programs, match);
		any_rust |= is_rust;
	}
	for (size_t i = 0; i < programs.len && (any_rust || programs.len > 1); i++) {
		struct fz_buf text = { 0 };

		fz_buf_add(&text, programs.at[i].group[1].at, programs.at[i].group[1].len);
		fz_buf_dedented(&text, programs.at[i].group[2]);
		mine_tests(&(struct origin){ path, "<block>", .read = read_from_disk, start_record,
		                             section },
		           fz_buf_span(&text), NULL);
		fz_buf_free(&text);
	}
	free(programs.at);
}

static void
emit_joined(const char *path, const struct section *section)
{
	FZ_PATTERN(rst, "(?i)\\.rst(?:\\.txt)?(?:\\.gz)?\\z");
	struct fz_buf fenced = { 0 }, code = { 0 };
	struct fz_span source = fz_span_of(section->text);

	if (fz_matches(&rst, fz_span_of(path), NULL)) {
		fence_rst_code(&fenced, source);
		source = fz_buf_span(&fenced);
	}
	const struct fz_language *language =
		fz_report_code(&code, source.at, source.len, fz_language(settings.lang));
	struct fz_record *record =
		new_record(language, section->title, section->text, section->url);

	if (language && fits(code.len))
		fz_set_bytes(record, "code", code.data, code.len);
	emit(record);
	fz_buf_free(&fenced);
	fz_buf_free(&code);
}

static void
emit_section(const char *path, const char *title, size_t line, struct fz_span lines)
{
	FZ_PATTERN(only_heading, "\\A(?:#.*|(?:[^\\w\\s]{3,}\\n)?.*\\n[^\\w\\s]{3,} *)?\\s*\\z");
	struct fz_buf text = { 0 };

	if (fz_matches(&only_heading, lines, NULL))
		return;
	fz_buf_dedented(&text, lines);
	char *url = fz_format("%s#L%zu", path, line);
	struct section section = { title, text.data, url };

	emit_programs(path, &section);
	if (section.text)
		emit_joined(path, &section);
	free(url);
	fz_buf_free(&text);
}

/* A section that is over --max-bytes is cut between paragraphs, outside fences. */
static void
emit_parts(const char *path, const char *title, size_t line, struct fz_span rest)
{
	FZ_PATTERN(fence, "^ *(?:```|~~~\\w*$)");
	const char *start = rest.at, *pause = NULL;
	bool fenced = false;

	for (struct fz_span next; fz_take_line(&rest, &next);) {
		if (pause && rest.at - start > settings.max_bytes) {
			emit_section(path, title, line, (struct fz_span){ start, pause - start });
			line += count_lines(start, pause);
			start = pause;
			pause = NULL;
		}
		fenced ^= fz_matches(&fence, next, NULL);
		if (!fenced && fz_is_blank(next) && rest.len && *rest.at != ' ')
			pause = rest.at;
	}
	emit_section(path, title, line, (struct fz_span){ start, rest.at - start });
}

static void
mine_document(const char *path, struct fz_span text)
{
	FZ_PATTERN(markdown, "(?i)\\.(?:md|mdx|markdown|" MAN ")(?:\\.gz)?\\z|\\A-\\z");
	FZ_PATTERN(front_matter, "\\A---\\n(?:[\\w #-].*\\n)*?---\\n");
	heading_list headings = { 0 };
	struct fz_match match;
	size_t line = 1, skipped = 0;

	if (fz_matches(&front_matter, text, &match)) {
		skipped = count_lines(text.at, text.at + match.group[0].len);
		text = fz_span_after(text, match.group[0]);
	}
	FZ_PUSH(headings, (struct heading){ 1, fz_format("%s", basename(path)) });
	if (fz_matches(&markdown, fz_span_of(path), NULL))
		find_markdown_headings(&headings, text);
	else
		find_plain_headings(&headings, text);
	for (size_t i = 0; i < headings.len; i++) {
		size_t end = i + 1 < headings.len ? headings.at[i + 1].line : SIZE_MAX;
		const char *start = text.at;

		for (struct fz_span next; line < end && fz_take_line(&text, &next);)
			line++;
		emit_parts(path, headings.at[i].title, skipped + headings.at[i].line,
		           (struct fz_span){ start, text.at - start });
		free(headings.at[i].title);
	}
	free(headings.at);
}

static void
convert(const char *path, struct fz_buf *text)
{
	static rule_list rules;
	bool applies = false;

	if (!rules.len)
		read_rules(&rules, page_table, NULL);
	for (struct rule *rule = rules.at; rule < rules.at + rules.len; rule++) {
		if (rule->verb == IF)
			applies = fz_matches(&rule->pattern, fz_span_of(path), NULL);
		else if (applies && rule->verb == EDIT)
			fz_substitute(text, &rule->pattern, rule->with);
		else if (applies)
			take_out(text, rule, NULL);
	}
	fz_buf_replace(text, GAP, "\n");
}

/* A page `on_trial` may be another kind of file, such as libc.so.6. */
static void
mine_page(const char *path, bool on_trial)
{
	FZ_PATTERN(info_mark, "\\x00\\x08\\[[^\\x00]*+\\x00\\x08\\]");
	FZ_PATTERN(start_of_page, "^\\.(?:TH|Dt) |^\\x1f$");
	struct fz_buf text = { 0 };

	if (read_text(&text, path)) {
		fz_substitute(&text, &info_mark, "");
		bool is_text = tidy_text(&text);

		if (on_trial &&
		    !(is_text && fz_matches(&start_of_page, fz_buf_span(&text), NULL))) {
			leave_out(NOT_PROGRAM);
		} else if (is_text) {
			convert(path, &text);
			mine_document(path, fz_buf_span(&text));
		} else {
			fz_warn("%s: holds NUL bytes; convert UTF-16 with iconv", path);
		}
	}
	fz_buf_free(&text);
}

void
mine_docs(const char *path)
{
	FZ_PATTERN(document, "(?i)(?:\\.(?:md|mdx|markdown|rst|txt|text)|/README)(?:\\.gz)?\\z");
	FZ_PATTERN(manual, "\\.(?:info(?:-\\d+)?|" MAN ")(?:\\.gz)?\\z");
	fz_strings files = { 0 };

	if (!is_folder(path)) {
		mine_page(path, false);
		return;
	}
	list_tree(path, &files);
	for (size_t i = 0; i < files.len && wants_more(); i++) {
		if (settings.include.len ? is_included(files.at[i])
		                         : fz_matches(&document, fz_span_of(files.at[i]), NULL))
			mine_page(files.at[i], false);
		else if (!settings.include.len &&
		         fz_matches(&manual, fz_span_of(files.at[i]), NULL))
			mine_page(files.at[i], true);
		else
			leave_out(NOT_PROGRAM);
	}
	fz_strings_free(&files);
}

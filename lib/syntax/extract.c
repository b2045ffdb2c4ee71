#include "syntax/extract.h"

#include "syntax/transcript.h"

#include <cmark.h>

/* Put before a tag, so that cmark does not take the fence after it for more HTML. */
#define NOT_HTML "\x01"

struct block {
	struct fz_buf text;
	const struct fz_language *language; /* as marked */
	enum fz_block kind;
	bool last; /* nothing follows it */
};

static FZ_ARRAY(struct block) blocks; /* of the text that was last searched */

static struct fz_buf
with_unix_lines(const char *text, size_t len)
{
	FZ_PATTERN(line_end, "\\r\\n?");
	FZ_PATTERN(invisible, "\\A\xef\xbb\xbf|\\x00|\\e\\[[\\d;]*[mK]");
	struct fz_buf clean = { 0 };

	fz_buf_add(&clean, len ? text : "", len);
	fz_substitute(&clean, &line_end, "\n");
	fz_substitute(&clean, &invisible, "");
	return clean;
}

static cmark_node *
parse(struct fz_span text)
{
	FZ_PATTERN(folding_tag, "(?i)^([ >]*)(</?(?:details|summary|p|div|br)\\b)");
	FZ_PATTERN(glued_fence, "^(?![ >]*+(?:[-*]|\\d+\\.)? *`)([^`\\n]+)(```[\\w+]*) *$");
	struct fz_buf mended = { 0 };

	fz_buf_add(&mended, text.at, text.len);
	fz_substitute(&mended, &glued_fence, "$1\n$2");
	fz_substitute(&mended, &folding_tag, "$1" NOT_HTML "$2");
	cmark_node *document = cmark_parse_document(mended.data, mended.len, CMARK_OPT_DEFAULT);
	fz_buf_free(&mended);
	return document;
}

static void
read_mark(struct block *block, const char *info, const struct fz_language *wanted)
{
	FZ_PATTERN(shell, "(?i)^(?:console|terminal|shell-?session|sh-session|cmd|powershell)$");
	FZ_PATTERN(no_program, "(?i)^(?:diff|patch|log|output|stdout|stderr|gdb|backtrace|toml|ini|"
	                       "dockerfile|make|makefile|cmake|suggestion)$");
	info += strspn(info, "{. ");
	char *name = fz_copy(info, strcspn(info, " ,:}"));

	block->language = fz_language(name);
	if (block->language == wanted && wanted->name)
		block->kind = FZ_BLOCK_CODE;
	else if (block->language == fz_language("shell") ||
	         fz_matches(&shell, fz_span_of(name), NULL))
		block->kind = FZ_BLOCK_SHELL;
	else if (block->language == fz_language("json") || block->language == fz_language("yaml") ||
	         fz_matches(&no_program, fz_span_of(name), NULL))
		block->kind = FZ_BLOCK_OTHER;
	else
		block->kind = block->language->name ? FZ_BLOCK_CODE : FZ_BLOCK_UNMARKED;
	free(name);
}

static void
strip_html(struct fz_buf *text)
{
	FZ_PATTERN(tag, "</?(?:pre|code|b|i|span)\\b[^<>]*>");

	fz_substitute(text, &tag, "");
	fz_buf_replace(text, "&lt;", "<");
	fz_buf_replace(text, "&gt;", ">");
	fz_buf_replace(text, "&quot;", "\"");
	fz_buf_replace(text, "&amp;", "&");
}

static void
find_blocks(struct fz_span text, const struct fz_language *wanted)
{
	cmark_node *document = parse(text);
	cmark_iter *walk = cmark_iter_new(document);

	while (blocks.len)
		fz_buf_free(&blocks.at[--blocks.len].text);
	while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
		cmark_node *node = cmark_iter_get_node(walk);
		cmark_node_type type = cmark_node_get_type(node);
		const char *literal = cmark_node_get_literal(node),
			   *info = cmark_node_get_fence_info(node);
		bool pre = type == CMARK_NODE_HTML_BLOCK && !strncmp(literal, "<pre", 4);
		struct block block = { 0 };

		if (type != CMARK_NODE_CODE_BLOCK && !pre)
			continue;
		fz_buf_puts(&block.text, literal);
		fz_buf_replace(&block.text, NOT_HTML "<", "<");
		if (pre)
			strip_html(&block.text);
		read_mark(&block, info ? info : "", wanted);
		block.last = !cmark_node_next(node);
		FZ_PUSH(blocks, block);
	}
	cmark_iter_free(walk);
	cmark_node_free(document);
}

/* People and models mark C as C++, and JavaScript as TypeScript, and the other way round. */
static bool
is_foreign(const struct block *block, const struct fz_language *wanted)
{
	return block->kind == FZ_BLOCK_OTHER ||
	       (block->kind == FZ_BLOCK_CODE && wanted->name &&
	        strcasecmp(block->language->dialect_of, wanted->dialect_of) != 0);
}

/* Reports */

struct joined {
	struct fz_buf code;
	struct fz_map seen; /* replies quote what they answer */
};

static bool
join(struct joined *all, struct fz_span text, enum fz_block kind)
{
	struct fz_buf block = { 0 }, code = { 0 };

	fz_buf_dedented(&block, text);
	fz_block_code(&code, fz_buf_span(&block), kind);
	bool any = !fz_is_blank(fz_buf_span(&code));
	if (any && !(*fz_map_at(&all->seen, code.data, code.len))++) {
		fz_buf_puts(&all->code, all->code.len ? "\n" : "");
		fz_buf_dedented(&all->code, fz_buf_span(&code));
	}
	fz_buf_free(&block);
	fz_buf_free(&code);
	return any;
}

/* Plain text, as in Bugzilla and commit messages: code goes on until prose does. */
static void
join_bare(struct joined *all, struct fz_span text)
{
	FZ_PATTERN(opening,
	           "^\\s*+(?:(?:static|struct|union|enum|typedef|template|void|int|char|long)\\b"
	           "[\\w *<>]*(?:\\(.*\\))?|begin|[\\w *]+\\(.*\\))$");
	FZ_PATTERN(ending,
	           "^(?:[\\w-]+: \\S|-{3,}|\\* |> |https?:|(?i:fix(?:es)?|close[sd]?|ref) #)");
	const char *start = NULL, *end = NULL;
	size_t lines = 0;

	for (bool more = true; more;) {
		struct fz_span line = { text.at, 0 };

		more = fz_take_line(&text, &line);
		if (fz_is_code_line(line) || fz_is_prompt_line(line)) {
			start = start ? start : line.at;
			end = line.at + line.len;
			lines++;
		} else if (!more || fz_is_prose_line(line) || fz_matches(&ending, line, NULL)) {
			/* One line at the margin is more often the end of a wrapped sentence. */
			if (lines && start &&
			    (lines > 1 || strchr(" \t$", *start) || strchr(";}", end[-1])))
				join(all, (struct fz_span){ start, end - start },
				     FZ_BLOCK_UNMARKED);
			start = NULL;
			lines = 0;
		} else if (fz_is_blank(line)) {
			start = lines ? start : NULL;
		} else if (lines && line.at == end + 1) {
			end = line.at + line.len;
		} else if (!start && fz_matches(&opening, line, NULL)) {
			start = line.at;
		}
	}
}

const struct fz_language *
fz_report_code(struct fz_buf *code, const char *text, size_t len,
               const struct fz_language *language)
{
	FZ_PATTERN(fence, "```|^[ >]*~~~+[ \\w]*\\n(?s:.*)^[ >]*~~~|<pre");
	struct fz_buf report = with_unix_lines(text, len);
	struct joined marked = { 0 }, bare = { 0 };

	find_blocks(fz_buf_span(&report), language);
	for (struct block *block = blocks.at; block && block < blocks.at + blocks.len; block++)
		if (!is_foreign(block, language) &&
		    join(&marked, fz_buf_span(&block->text), block->kind) &&
		    block->kind == FZ_BLOCK_CODE && !language->name)
			language = block->language;
	/* To Markdown, the inner lines of bare code look like indented blocks. */
	if (!fz_matches(&fence, fz_buf_span(&report), NULL))
		join_bare(&bare, fz_buf_span(&report));

	struct fz_span best =
		fz_buf_span(bare.code.len > marked.code.len ? &bare.code : &marked.code);
	fz_buf_add(code, best.at, best.len);
	fz_buf_free(&marked.code);
	fz_buf_free(&bare.code);
	fz_map_free(&marked.seen);
	fz_map_free(&bare.seen);
	fz_buf_free(&report);
	return best.len ? language : NULL;
}

/* Replies */

/* Drops the line that holds `at`, and all after it. */
static void
cut_from_line(struct fz_buf *code, const char *at)
{
	const char *newline = memrchr(code->data, '\n', at - code->data);

	fz_buf_cut(code, newline ? newline + 1 - code->data : 0);
}

/* Drops the lines from the first ( or [ that stays open, and counts the { still open there. */
static size_t
cut_at_open_bracket(struct fz_buf *code, const struct fz_language *language)
{
	fz_tokens tokens = { 0 };
	size_t braces = 0;

	fz_tokenize(&tokens, code->data, code->len, language);
	for (size_t i = 0; i < tokens.len; i++) {
		uint32_t c = tokens.at[i].key;

		if (tokens.at[i].kind == FZ_SYMBOL && (c == '(' || c == '[')) {
			cut_from_line(code, tokens.at[i].text);
			break;
		}
		braces += tokens.at[i].kind == FZ_SYMBOL && c == '{';
	}
	free(tokens.at);
	return braces;
}

/* Such as a def that lacks its end. */
static void
cut_open_block(struct fz_buf *code, const struct fz_language *language)
{
	struct fz_syntax syntax = { 0 };

	fz_parse(&syntax, code->data, code->len, language);
	for (size_t i = 1; i < syntax.statements.len; i++) {
		const struct fz_statement *own = &syntax.statements.at[i];

		if (!own->parent && own->foot == syntax.tokens.len)
			cut_from_line(code, fz_at(&syntax, own->start)->text);
	}
	fz_syntax_free(&syntax);
}

static void
finish_program(struct fz_buf *code, const struct fz_language *language)
{
	FZ_PATTERN(empty_block, "^.*:\\s*\\z");

	cut_from_line(code, code->data + code->len - 1);
	cut_at_open_bracket(code, language);
	size_t braces = cut_at_open_bracket(code, language); /* that line may have held some */

	if (fz_is_offside(language))
		fz_substitute(code, &empty_block, "");
	else if (!braces)
		cut_open_block(code, language);
	while (braces--)
		fz_buf_puts(code, "}\n");
}

/* The lines from the first to the last that is not prose, if there is code among them. */
static struct fz_span
between_chatter(struct fz_span text)
{
	struct fz_span code = { text.at, 0 };

	for (struct fz_span line; fz_take_line(&text, &line);) {
		if (fz_is_blank(line))
			continue;
		if (!fz_is_prose_line(line) || (code.len && strchr(" \t", *line.at))) {
			code.at = code.len ? code.at : line.at;
			code.len = line.at + line.len - code.at;
		}
	}
	code.len = fz_has_code_line(code) ? code.len : 0;
	return code;
}

static const struct block *
longest_block(struct fz_span reply, const struct fz_language *language)
{
	const struct block *best = NULL;
	size_t best_rank = 0;

	find_blocks(reply, language);
	for (size_t i = 0; i < blocks.len; i++) {
		const struct block *block = &blocks.at[i];
		struct fz_span text = fz_buf_span(&block->text);
		size_t rank = block->kind == FZ_BLOCK_CODE ? 3 : 1 + fz_has_code_line(text);

		if (is_foreign(block, language) || fz_is_blank(text) ||
		    (block->kind == FZ_BLOCK_SHELL && language->name))
			continue;
		if (!best || rank > best_rank || (rank == best_rank && text.len > best->text.len)) {
			best = block;
			best_rank = rank;
		}
	}
	return best;
}

bool
fz_reply_code(struct fz_buf *code, const char *reply, size_t len,
              const struct fz_language *language, bool cut_off)
{
	/* Some chat templates open the thinking themselves. */
	FZ_PATTERN(thinking, "(?s)\\A.*?</think(?:ing)?>|\\A\\s*<think(?:ing)?>.*");
	FZ_PATTERN(fence, "(?:```|^ *~~~)(.*)");
	FZ_PATTERN(closing_fence, "^ *(?:```+|~~~+)\\s*\\z");
	struct fz_buf text = with_unix_lines(reply, len), program = { 0 };
	struct fz_match first;

	fz_substitute(&text, &thinking, "");
	struct fz_span all = fz_buf_span(&text);
	bool fenced = fz_matches(&fence, all, &first);
	struct fz_span head = { all.at, fenced ? (size_t)(first.group[0].at - all.at) : all.len };
	struct fz_span bare = between_chatter(head);

	if (!fenced ||
	    (bare.len && fz_is_blank(first.group[1]) && fz_is_blank(fz_span_after(head, bare)))) {
		fz_buf_dedented(&program, bare);
		cut_off &= !fenced && fz_is_blank(fz_span_after(all, bare));
	} else {
		const struct block *best = longest_block(all, language);

		if (best)
			fz_buf_dedented(&program, fz_buf_span(&best->text));
		cut_off &= best && best->last && !fz_matches(&closing_fence, all, NULL);
	}
	if (cut_off && program.len)
		finish_program(&program, language);

	bool any = !fz_is_blank(fz_buf_span(&program));
	fz_buf_dedented(code, fz_buf_span(&program));
	fz_buf_free(&program);
	fz_buf_free(&text);
	return any;
}

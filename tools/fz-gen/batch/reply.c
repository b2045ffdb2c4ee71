/* From a reply to its programs, or its list of topics. */
#include "batch.h"

#include <ctype.h>

enum { TITLE_TOKENS = 48 };

static struct section
section_for(const struct fz_match *header)
{
	struct fz_span words = header->group[2], title = header->group[3];

	return (struct section){
		.number = strtoul(header->group[1].at, NULL, 10),
		.words = fz_copy(words.at, words.len),
		.title = title.len ? fz_excerpt(title.at, title.len, TITLE_TOKENS) : NULL,
	};
}

static void
section_free(struct section *section)
{
	free(section->words);
	free(section->title);
	fz_buf_free(&section->code);
}

static void
close_section(sections *list, struct section *section, bool whole)
{
	FZ_PATTERN(blank_ends, "\\A\\s*\\n|(?<=\\n)\\s+\\z");

	if (whole && !fz_is_blank(fz_buf_span(&section->code))) {
		fz_substitute(&section->code, &blank_ends, "");
		FZ_PUSH(*list, *section);
	} else {
		section_free(section);
	}
	*section = (struct section){ 0 };
}

/* Models add fences though asked not to: around each program, or around them all. */
sections
sections_in(const char *reply, size_t expected)
{
	FZ_PATTERN(header,
	           "(?i)\\A[#* ]*={3,} *(\\d{1,6}|end)\\b[.:]?([^|]*)(?:\\| *(.*?))?[\\s*=]*\\z");
	FZ_PATTERN(fence, "\\A```+[\\w+#-]*\\s*\\z");
	sections list = { 0 };
	struct section open = { 0 };
	struct fz_match match;

	for (struct fz_span rest = fz_span_of(reply), line; fz_take_line(&rest, &line);) {
		line.len -= line.len && line.at[line.len - 1] == '\r';
		if (fz_matches(&header, line, &match)) {
			close_section(&list, &open, true);
			open = section_for(&match);
		} else if (!fz_matches(&fence, line, NULL)) {
			if (open.number)
				fz_buf_line(&open.code, line);
		} else if (!fz_is_blank(fz_buf_span(&open.code))) {
			close_section(&list, &open, true);
		}
	}
	close_section(&list, &open, list.len + 1 == expected);
	return list;
}

void
sections_free(sections *list)
{
	for (size_t i = 0; i < list->len; i++)
		section_free(&list->at[i]);
	free(list->at);
}

/* Where some lines have bullets or numbers, the others are chatter. */
fz_strings
topics_in(const char *reply, bool cut_off)
{
	FZ_PATTERN(item, "^ *(?:[-*]|\\d+[.)]) +(\\S(?:.*\\S)?)");
	FZ_PATTERN(line, "^ *(?!```)(\\S(?:.*\\S)?)");
	struct fz_span rest = fz_span_of(reply);
	struct fz_pattern *form = fz_matches(&item, rest, NULL) ? &item : &line;
	fz_strings topics = { 0 };

	while (cut_off && rest.len && rest.at[rest.len - 1] != '\n')
		rest.len--;
	for (struct fz_match match; fz_matches(form, rest, &match);
	     rest = fz_span_after(rest, match.group[0]))
		FZ_PUSH(topics, fz_excerpt(match.group[1].at, match.group[1].len, TITLE_TOKENS));
	return topics;
}

static char *
squeezed(struct fz_span text)
{
	struct fz_buf kept = { 0 };

	fz_buf_puts(&kept, "");
	for (size_t i = 0; i < text.len; i++)
		if (!isspace((unsigned char)text.at[i]))
			fz_buf_putc(&kept, (char)tolower((unsigned char)text.at[i]));
	return kept.data;
}

/* A topic is spelt by its parts in backquotes, or by its last name if it is one such as a.b_c. */
bool
misses_topic(const char *topic, const char *code)
{
	FZ_PATTERN(spelling,
	           "`([^`]+)`|\\A(?=\\S*(?:[_.]|::))(?:\\w+(?:\\.|::))*([A-Za-z_]\\w*)\\z");
	char *program = squeezed(fz_span_of(code));
	struct fz_match match;
	bool spelt = false, used = false;

	for (size_t from = 0;
	     topic && fz_search(fz_compiled(&spelling), topic, strlen(topic), &from, &match);) {
		char *text = squeezed(match.group[match.group[1].at ? 1 : 2]);

		spelt = true;
		used |= strstr(program, text) != NULL;
		free(text);
	}
	free(program);
	return spelt && !used;
}

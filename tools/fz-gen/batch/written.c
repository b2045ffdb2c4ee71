/* What was written before, a line for each program, from which later calls are steered away. */
#include "batch.h"

enum { LINE_TOKENS = 48 };

struct entry {
	char *topic; /* or NULL */
	char *line;
};

static FZ_ARRAY(struct entry) entries;
static struct fz_map counts; /* by topic */

static void
add_on_one_line(struct fz_buf *line, const char *before, const char *text)
{
	FZ_PATTERN(space, "\\s+");
	struct fz_buf flat = { 0 };

	fz_buf_add(&flat, text, strnlen(text, 1024));
	fz_substitute(&flat, &space, " ");
	char *start = fz_excerpt(flat.data, flat.len, LINE_TOKENS);

	fz_buf_printf(line, "%s%s", before, start);
	fz_buf_free(&flat);
	free(start);
}

/* The error tells the model what this version lacks. */
void
note_written(const char *topic, const char *title, const char *code, const char *error)
{
	FZ_PATTERN(cause, "(?i)\\b(?:error|sorry)\\b[^:\\n]*[:,] *(.+)");
	struct fz_buf line = { 0 };
	struct fz_match match;

	add_on_one_line(&line, "\n- ", title && strchr(title, ' ') ? title : code);
	if (error) {
		struct fz_span text = fz_span_of(error);

		text = fz_matches(&cause, text, &match) ? match.group[1] : text;
		char *message = fz_copy(text.at, text.len);

		add_on_one_line(&line, "; rejected: ", message);
		free(message);
	}
	FZ_PUSH(entries, (struct entry){ topic ? fz_format("%s", topic) : NULL, line.data });
	if (topic)
		++*fz_map_at(&counts, topic, strlen(topic));
}

size_t
times_written(const char *topic)
{
	return fz_map_get(&counts, topic, strlen(topic));
}

static bool
is_ordered(const struct order *order, const char *topic)
{
	for (size_t i = 0; topic && i < order->count; i++)
		if (order->subjects[i].topic && !strcmp(order->subjects[i].topic, topic))
			return true;
	return false;
}

static void
add_if_it_fits(struct fz_buf *text, const char *line, size_t *tokens)
{
	size_t cost = fz_estimate_tokens(line);

	if (cost <= *tokens)
		fz_buf_puts(text, line);
	*tokens -= FZ_MIN(cost, *tokens);
}

/* Those on the order's own topics first, and the latest first. */
char *
written_near(const struct order *order, size_t tokens)
{
	struct fz_buf text = { 0 };

	for (int own = 1; own >= 0; own--)
		for (size_t i = entries.len; tokens && i--;)
			if (is_ordered(order, entries.at[i].topic) == own)
				add_if_it_fits(&text, entries.at[i].line, &tokens);
	return text.data;
}

char *
topics_written(size_t tokens)
{
	struct fz_buf text = { 0 }, line = { 0 };
	struct fz_map seen = { 0 };

	for (size_t i = entries.len; tokens && i--;) {
		if (entries.at[i].topic && fz_is_new(&seen, entries.at[i].topic)) {
			fz_buf_cut(&line, 0);
			add_on_one_line(&line, "\n- ", entries.at[i].topic);
			add_if_it_fits(&text, line.data, &tokens);
		}
	}
	fz_buf_free(&line);
	fz_map_free(&seen);
	return text.data;
}

/* From a model's reply to a program. */
#include "ask.h"
#include "core/pattern.h"
#include "syntax/extract.h"

enum { TITLE_TOKENS = 64 };

static char *
title_in(const char *reply)
{
	FZ_PATTERN(line, "(?i)^\\W*bug\\b[\\w ]{0,12}\\**:[*\\t ]*+(.*\\S)");
	struct fz_match match;
	const char *fence = strstr(reply, "```");

	if (!fence || !fz_matches(&line, (struct fz_span){ reply, fence - reply }, &match))
		return NULL;
	return fz_excerpt(match.group[1].at, match.group[1].len, TITLE_TOKENS);
}

/* Chat models often write the whole program when they are asked for the rest of it. */
static bool
repeats_start(const char *code, const char *prefix)
{
	prefix += strspn(prefix, " \t\n");
	return memmem(code, strlen(code), prefix, strcspn(prefix, "\n")) != NULL;
}

/* The text from which to take the program, with any start that the model was given; or NULL. */
static char *
whole_reply(const struct request *request, const char *reply)
{
	bool base = fz_model_is_base(plan.model);

	if (base || !request->prefix)
		return fz_format("%s%s", base ? request->opening : "", reply);

	/* A fenced continuation is taken as it stands, since its indentation matters. */
	const char *fence = strstr(reply, "```"), *start = fence ? strchr(fence, '\n') : NULL;
	struct fz_buf rest = { 0 };
	char *text = NULL;

	if (start && start[strspn(start, " \t\r\n`")])
		fz_buf_puts(&rest, start + 1);
	if (rest.len || fz_reply_code(&rest, reply, strlen(reply), fz_language(pool.lang), false))
		text = fz_format("%s%s",
		                 repeats_start(rest.data, request->prefix) ? "```\n"
		                                                           : request->opening,
		                 rest.data);
	fz_buf_free(&rest);
	return text;
}

bool
read_reply(struct request *request, const struct fz_reply *reply)
{
	char *text = reply->text[strspn(reply->text, " \t\r\n")] ? whole_reply(request, reply->text)
	                                                         : NULL;
	struct fz_buf code = { 0 };
	bool found = text && fz_reply_code(&code, text, strlen(text), fz_language(pool.lang),
	                                   reply->cut_off);

	if (found)
		request->title = title_in(text);
	request->program =
		fz_with_code(request->host ? request->host->program : NULL, code.data, code.len);
	fz_buf_free(&code);
	free(text);
	return found;
}

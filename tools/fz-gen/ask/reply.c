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

/* A fenced continuation is taken as it stands, since its indentation matters. */
static char *
continuation_in(const char *reply, const struct fz_language *language)
{
	const char *fence = strstr(reply, "```"), *start = fence ? strchr(fence, '\n') : NULL;
	struct fz_buf bare = { 0 };

	if (start && start[strspn(start, " \t\r\n`")])
		return fz_format("%s", start + 1);
	if (!fz_reply_code(&bare, reply, strlen(reply), language, false))
		fz_buf_free(&bare);
	return bare.data;
}

/* The text from which to take the program, with any start that the model was given; or NULL. */
static char *
whole_reply(const struct request *request, const char *reply)
{
	if (request->base || !request->prefix)
		return fz_format("%s%s", request->base ? request->opening : "", reply);

	char *rest = continuation_in(reply, fz_language(request->pool->lang));
	char *text =
		rest ? fz_format("%s%s",
	                         repeats_start(rest, request->prefix) ? "```\n" : request->opening,
	                         rest)
		     : NULL;

	free(rest);
	return text;
}

bool
read_reply(const struct request *request, const struct fz_reply *reply, struct written *written)
{
	char *text = reply->text[strspn(reply->text, " \t\r\n")] ? whole_reply(request, reply->text)
	                                                         : NULL;
	struct fz_buf code = { 0 };
	bool found = text && fz_reply_code(&code, text, strlen(text),
	                                   fz_language(request->pool->lang), reply->cut_off);

	if (found)
		written->title = title_in(text);
	written->program =
		fz_with_code(request->host ? request->host->program : NULL, code.data, code.len);
	fz_buf_free(&code);
	free(text);
	return found;
}

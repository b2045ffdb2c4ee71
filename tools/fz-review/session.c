/* What each key does. */
#include "review.h"

#include "run/run.h"

#include <errno.h>

enum { LINES = 3000, LONGEST_COMMAND = 2000, STATUS_BYTES = 300 };

struct change {
	size_t item;
	struct label before;
};

struct session {
	struct review *review;
	struct fz_runner *runner;
	struct item *items;
	size_t count, at;
	struct fz_record *shown; /* the finding at `at`, perhaps as replayed */
	FZ_ARRAY(struct change) changes;
	struct screen screen;
	char *status;
};

/* Takes the text. */
static void
tell(struct session *session, char *text)
{
	free(session->status);
	session->status = fz_one_line(text, STATUS_BYTES);
	free(text);
}

static bool
is_own_bug(const struct item *item)
{
	return item->first || item->label.separate;
}

static bool
needs_label(const struct item *item)
{
	return item->label.separate || (item->first && !item->bug->known);
}

static size_t
first_of(const struct session *session, size_t at)
{
	if (!is_own_bug(&session->items[at]))
		while (!session->items[at].first)
			at--;
	return at;
}

/* How many of the bug's findings there are before the item at `end`. */
static size_t
members(const struct session *session, size_t first, size_t end)
{
	size_t count = 1;

	if (!session->items[first].first)
		return 1;
	for (size_t i = first + 1; i < end && !session->items[i].first; i++)
		count += !is_own_bug(&session->items[i]);
	return end > first ? count : 0;
}

static void
go_to(struct session *session, size_t at)
{
	const struct item *item = &session->items[at];
	bool whole = item->first && members(session, at, session->count) == item->bug->count;

	fz_record_free(session->shown);
	session->shown = whole ? fz_bug_record(item->bug)
	                       : fz_spool_record(&session->review->input.records, item->record);
	session->at = at;
	session->screen.top = 0;
}

static void
go_to_unlabelled(struct session *session)
{
	for (size_t step = 0; step < session->count; step++) {
		size_t at = (session->at + step) % session->count;

		if (needs_label(&session->items[at]) && !session->items[at].label.review) {
			go_to(session, at);
			return;
		}
	}
	go_to(session, session->at);
	tell(session, fz_format("Every bug has a label. q finishes."));
}

static void
go_to_bug(struct session *session, int direction)
{
	size_t at = session->at + direction;

	while (at < session->count && !is_own_bug(&session->items[at]))
		at += direction;
	if (at < session->count)
		go_to(session, at);
	else
		tell(session, fz_format("This is the %s bug.", direction > 0 ? "last" : "first"));
}

static void
go_to_duplicate(struct session *session)
{
	size_t first = first_of(session, session->at), at = session->at + 1;

	if (members(session, first, session->count) == 1) {
		tell(session, fz_format("This bug has no duplicates."));
		return;
	}
	while (at < session->count && !session->items[at].first && is_own_bug(&session->items[at]))
		at++;
	go_to(session, at < session->count && !session->items[at].first ? at : first);
}

static bool
save(struct session *session, size_t at, struct label label)
{
	if (save_label(session->review, &session->items[at], label))
		return true;
	tell(session, fz_format("NOT SAVED: %s: %s", session->review->path, strerror(errno)));
	fz_raise_status(FZ_SOME_FAILED);
	return false;
}

static bool
change(struct session *session, size_t at, struct label label)
{
	struct change undone = { at, session->items[at].label };

	if (!save(session, at, label))
		return false;
	FZ_PUSH(session->changes, undone);
	return true;
}

static void
give_label(struct session *session, enum fz_review review)
{
	size_t first = first_of(session, session->at);

	if (!change(session, first, (struct label){ review, session->items[first].label.separate }))
		return;
	tell(session, fz_format("Labelled %s.", fz_review_names[review]));
	go_to_unlabelled(session);
}

static void
separate(struct session *session)
{
	const struct item *item = &session->items[session->at];
	bool now = !item->label.separate;

	if (now && item->first && !item->bug->known && !item->bug->like) {
		tell(session, fz_format("This is no duplicate. d shows those of this bug."));
	} else if (change(session, session->at, (struct label){ FZ_UNREVIEWED, now })) {
		tell(session, fz_format(now ? "Now a bug of its own." : "A duplicate again."));
		go_to(session, session->at);
	}
}

static void
undo(struct session *session)
{
	if (!session->changes.len) {
		tell(session, fz_format("Nothing to undo."));
		return;
	}

	struct change last = session->changes.at[session->changes.len - 1];
	if (!save(session, last.item, last.before))
		return;
	session->changes.len--;
	tell(session, fz_format("Undone."));
	go_to(session, last.item);
}

static char *
header(const struct session *session)
{
	size_t first = first_of(session, session->at), bugs = 0, place = 0, left = 0;
	struct fz_buf line = { 0 };

	for (size_t i = 0; i < session->count; i++) {
		bugs += is_own_bug(&session->items[i]);
		place = i == first ? bugs : place;
		left += needs_label(&session->items[i]) && !session->items[i].label.review;
	}
	fz_buf_printf(&line, "Bug %zu of %zu", place, bugs);
	if (!needs_label(&session->items[first]))
		fz_buf_puts(&line, ", already known");
	if (first != session->at)
		fz_buf_printf(&line, ", duplicate %zu of %zu", members(session, first, session->at),
		              members(session, first, session->count) - 1);
	fz_buf_printf(&line, "; %zu to label", left);
	return line.data;
}

static void
show(struct session *session)
{
	const struct item *item = &session->items[session->at];
	struct screen *screen = &session->screen;
	struct fz_buf body = { 0 };
	char *top = header(session);

	apply_label(session->shown, item->label);
	struct fz_view view = fz_view(
		session->shown,
		(struct fz_view_settings){
			.count = is_own_bug(item) ? members(session, session->at, session->count)
	                                          : 0,
			.lines = LINES,
			.longest_command = LONGEST_COMMAND,
		});
	fz_buf_view_text(&body, &view, "");
	screen->header = top;
	screen->title = view.title;
	screen->body = body.data;
	screen->status = session->status ? session->status : "";
	screen->keys = "g good  b bad  f false positive  o out of scope  u undo  r replay  q quit\n"
		       "d next duplicate  n not a duplicate  h/l other bugs  j/k scroll";
	draw(screen);
	fz_buf_free(&body);
	fz_view_free(&view);
	free(top);
}

static void
on_replayed(const struct fz_result *result, void *data)
{
	struct session *session = data;
	const char *signature = fz_get(session->shown, "run.signature");
	const char *verdict = result->error ? NULL : fz_verdict_names[result->verdict];

	if (result->error) {
		tell(session, fz_format("Cannot replay: %s", result->error));
		return;
	}
	if (signature && !strcmp(signature, result->signature))
		tell(session, fz_format("Replayed: the same %s.", verdict));
	else if (*result->signature)
		tell(session, fz_format("Replayed: %s, as %s", verdict, result->signature));
	else
		tell(session, fz_format("Replayed: %s, so no finding.", verdict));
	fz_apply_result(session->shown, result);
}

static void
replay(struct session *session)
{
	if (!session->runner) {
		tell(session,
		     fz_format("To replay, start fz-review with -- COMMAND or --target FILE."));
		return;
	}
	if (!fz_has_program(session->shown)) {
		tell(session, fz_format("This finding has no program."));
		return;
	}
	go_to(session, session->at); /* to compare with the record, not with an earlier replay */
	tell(session, fz_format("Replaying..."));
	show(session);
	fz_run(session->runner, session->shown, on_replayed, session);
	while (fz_runner_pending(session->runner))
		fz_runner_step(session->runner, -1, true);
}

static void
scroll(struct screen *screen, int key)
{
	if (key == 'j' || key == KEY_DOWN)
		screen->top++;
	else if (key == ' ' || key == KEY_PAGE_DOWN)
		screen->top += screen->page;
	else if (key == 'k' || key == KEY_UP || key == KEY_PAGE_UP)
		screen->top -= FZ_MIN(screen->top, key == KEY_PAGE_UP ? screen->page : 1);
}

static void
press(struct session *session, int key)
{
	for (int review = FZ_GOOD; review <= FZ_OUT_OF_SCOPE; review++)
		if (key == fz_review_names[review][0])
			give_label(session, review);
	if (key == 'l' || key == KEY_RIGHT)
		go_to_bug(session, 1);
	else if (key == 'h' || key == KEY_LEFT)
		go_to_bug(session, -1);
	else if (key == 'd')
		go_to_duplicate(session);
	else if (key == 'n')
		separate(session);
	else if (key == 'u')
		undo(session);
	else if (key == 'r')
		replay(session);
	else
		scroll(&session->screen, key);
}

void
run_session(struct review *review, struct fz_runner *runner)
{
	struct session session = { .review = review,
		                   .runner = runner,
		                   .items = review->items.at,
		                   .count = review->items.len };

	enter_screen();
	go_to_unlabelled(&session);
	show(&session);
	for (int key; (key = read_key()) != 'q' && key != KEY_END; show(&session)) {
		if (key != KEY_NONE) {
			tell(&session, fz_format("%s", ""));
			press(&session, key);
		}
	}
	leave_screen();
	fz_record_free(session.shown);
	free(session.changes.at);
	free(session.status);
}

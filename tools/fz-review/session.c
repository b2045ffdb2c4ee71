/* What each key does. */
#include "review.h"

enum { LINES = 3000, LONGEST_COMMAND = 2000, STATUS_BYTES = 300 };

struct change {
	size_t item;
	struct label before;
};

static struct item *items;
static size_t current;
static struct fz_record *shown; /* the current finding, perhaps as replayed */
static FZ_ARRAY(struct change) changes;
static struct screen screen = {
	.keys = "g good  b bad  f false positive  o out of scope  u undo  r replay  q quit\n"
		"d next duplicate  n not a duplicate  h/l other bugs  j/k scroll",
};

void
tell(const char *format, ...)
{
	va_list args;

	fz_buf_cut(&review.status, 0);
	va_start(args, format);
	fz_buf_vprintf(&review.status, format, args);
	va_end(args);
}

/* The item that stands for this one's bug: itself, if a person has made it a bug of its own. */
static size_t
first_of(size_t at)
{
	return items[at].label.separate ? at : items[at].first;
}

static bool
needs_label(size_t at)
{
	return items[at].label.separate || (first_of(at) == at && !items[at].bug->known);
}

/* How many findings `first` stands for, before the item at `end`. */
static size_t
members(size_t first, size_t end)
{
	size_t count = 0;

	for (size_t i = first; i < end && items[i].bug == items[first].bug; i++)
		count += first_of(i) == first;
	return count;
}

static void
go_to(size_t at)
{
	bool whole = members(at, review.items.len) == items[at].bug->count;

	fz_record_free(shown);
	shown = whole ? fz_bug_record(items[at].bug)
	              : fz_spool_record(&review.input.records, items[at].record);
	current = at;
	screen.top = 0;
}

static void
go_to_unlabelled(void)
{
	for (size_t step = 0; step < review.items.len; step++) {
		size_t at = (current + step) % review.items.len;

		if (needs_label(at) && !items[at].label.review) {
			go_to(at);
			return;
		}
	}
	go_to(current);
	tell("Every bug has a label. q finishes.");
}

static void
go_to_bug(int direction)
{
	size_t at = current + direction;

	while (at < review.items.len && first_of(at) != at)
		at += direction;
	if (at < review.items.len)
		go_to(at);
	else
		tell("This is the %s bug.", direction > 0 ? "last" : "first");
}

static void
go_to_duplicate(void)
{
	size_t first = first_of(current), at = current + 1;

	while (at < review.items.len && first_of(at) != first)
		at++;
	if (at == review.items.len && current == first)
		tell("This bug has no duplicates.");
	else
		go_to(at < review.items.len ? at : first);
}

static bool
change(size_t at, struct label label)
{
	struct change undone = { at, items[at].label };

	if (!save_label(&items[at], label)) {
		tell("NOT SAVED: %s: %m", review.path);
		fz_raise_status(FZ_SOME_FAILED);
		return false;
	}
	FZ_PUSH(changes, undone);
	return true;
}

static void
give_label(enum fz_review label)
{
	size_t first = first_of(current);

	if (change(first, (struct label){ label, items[first].label.separate })) {
		tell("Labelled %s.", fz_review_names[label]);
		go_to_unlabelled();
	}
}

static void
separate(void)
{
	const struct item *item = &items[current];
	bool now = !item->label.separate;

	if (now && item->first == current && !item->bug->known && !item->bug->like) {
		tell("This is no duplicate. d shows those of this bug.");
	} else if (change(current, (struct label){ FZ_UNREVIEWED, now })) {
		tell(now ? "Now a bug of its own." : "A duplicate again.");
		go_to(current);
	}
}

static void
undo(void)
{
	const struct change *last = changes.len ? &changes.at[changes.len - 1] : NULL;

	if (!last) {
		tell("Nothing to undo.");
	} else if (change(last->item, last->before)) {
		changes.len -= 2; /* that change, and this one */
		tell("Undone.");
		go_to(changes.at[changes.len].item);
	}
}

static char *
header(void)
{
	size_t first = first_of(current), bugs = 0, place = 0, left = 0;
	struct fz_buf line = { 0 };

	for (size_t i = 0; i < review.items.len; i++) {
		bugs += first_of(i) == i;
		place = i == first ? bugs : place;
		left += needs_label(i) && !items[i].label.review;
	}
	fz_buf_printf(&line, "Bug %zu of %zu", place, bugs);
	if (!needs_label(first))
		fz_buf_puts(&line, ", already known");
	if (first != current)
		fz_buf_printf(&line, ", duplicate %zu of %zu", members(first, current),
		              members(first, review.items.len) - 1);
	fz_buf_printf(&line, "; %zu to label", left);
	return line.data;
}

static void
show(void)
{
	struct fz_view_settings settings = { members(current, review.items.len), LINES,
		                             LONGEST_COMMAND, .reproducer = NULL };
	struct fz_buf body = { 0 };
	char *top = header(), *bottom = fz_one_line(fz_buf_text(&review.status), STATUS_BYTES);

	apply_label(shown, items[current].label);
	struct fz_view view = fz_view(shown, settings);
	fz_buf_view_text(&body, &view, "");
	screen.header = top;
	screen.title = view.title;
	screen.body = body.data;
	screen.status = bottom;
	draw(&screen);
	fz_buf_free(&body);
	fz_view_free(&view);
	free(top);
	free(bottom);
}

static void
show_replay(void)
{
	go_to(current); /* to compare with the record, not with an earlier replay */
	tell("Replaying...");
	show();
	replay(shown);
}

static void
press(int key)
{
	fz_buf_cut(&review.status, 0);
	for (int label = FZ_GOOD; label <= FZ_OUT_OF_SCOPE; label++)
		if (key == fz_review_names[label][0])
			give_label(label);
	if (key == 'l' || key == 'h')
		go_to_bug(key == 'l' ? 1 : -1);
	else if (key == 'd')
		go_to_duplicate();
	else if (key == 'n')
		separate();
	else if (key == 'u')
		undo();
	else if (key == 'r')
		show_replay();
	else if (key == 'j' || key == ' ')
		screen.top += key == 'j' ? 1 : screen.page;
	else if (key == 'k' || key == KEY_PAGE_UP)
		screen.top -= FZ_MIN(screen.top, key == 'k' ? 1 : screen.page);
}

void
run_session(void)
{
	items = review.items.at;
	enter_screen();
	go_to_unlabelled();
	show();
	for (int key; (key = read_key()) != 'q' && key != KEY_END; show())
		if (key != KEY_NONE)
			press(key);
	leave_screen();
}

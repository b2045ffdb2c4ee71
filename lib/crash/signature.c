/* Signatures: one line that is the same for every program that hits one bug. */
#include "crash/crash.h"

#include <ctype.h>
#include <signal.h>

enum { TOP_FRAMES = 3, CYCLE_FRAMES = 6, KEPT_FRAMES = 16, MOST_SHAPE = 120 };

void
fz_add_signal_name(struct fz_buf *out, int signal)
{
	const char *name = sigabbrev_np(signal);

	if (name)
		fz_buf_printf(out, "SIG%s", name);
	else
		fz_buf_printf(out, "SIG%d", signal);
}

void
fz_add_shape(struct fz_buf *out, const char *text, size_t len)
{
	static struct fz_regex *particular;
	struct fz_buf shape = { 0 };
	struct fz_match match;
	size_t from = 0, done = 0;

	if (!particular) /* quoted text, a number, or a folder or colour that simply goes */
		particular = fz_regex(
			"((?<!\\w)'[^']*'|\"[^\"]*\"|`[^`']*[`']|\xe2\x80\x98.*?\xe2\x80\x99)|"
			"((?<![\\w.])-?\\d[\\w.]*(?:(?<=[eE])[-+]\\d+)?)|"
			"[\\w.+~-]*(?:/[\\w.+~-]+)*/(?=\\w)|\x1b\\[[\\d;]*m");
	len = FZ_MIN(len, 8 * MOST_SHAPE);
	while (fz_search(particular, text, len, &from, &match)) {
		fz_buf_add(&shape, text + done, match.group[0].at - text - done);
		fz_buf_puts(&shape, match.group[1].at ? "'_'" : match.group[2].at ? "N" : "");
		done = from;
	}
	fz_buf_add(&shape, text + done, len - done);

	const char *start = shape.data + strspn(shape.data, " \t");
	len = fz_utf8_prefix(start, strcspn(start, "\r\n"), MOST_SHAPE);
	while (len && isspace((unsigned char)start[len - 1]))
		len--;
	fz_buf_printable(out, start, len);
	fz_buf_free(&shape);
}

/* Leaves out parameters, template arguments and Rust's hashes. */
static char *
bare_name(const char *name)
{
	static struct fz_regex *noise;
	struct fz_buf bare = { 0 }, shown = { 0 };
	struct fz_match match;
	size_t from = 0, done = 0;

	if (!noise)
		noise = fz_regex(
			"\\(anonymous namespace\\)::|(?<=[\\w\\]])(?<!operator)(?:::)?(<(?:[^<>]++|(?1))*>)|"
			"(?<=[^.(])\\((?!anonymous).*|::h[0-9a-f]{16}$|\\[[0-9a-f]{12,16}]");
	size_t len = strnlen(name, 4096);

	while (fz_search(noise, name, len, &from, &match)) {
		fz_buf_add(&bare, name + done, match.group[0].at - name - done);
		done = from;
	}
	fz_buf_add(&bare, name + done, len - done);
	fz_buf_printable(&shown, bare.data, fz_utf8_prefix(bare.data, bare.len, MOST_SHAPE));
	fz_buf_free(&bare);
	return shown.data;
}

/* Frames that many bugs share: the allocator, and the way to abort. */
static bool
is_machinery(const char *frame)
{
	static struct fz_regex *machinery;

	if (!machinery)
		machinery = fz_regex(
			"^(?:_*(?:asan|ubsan|msan|tsan|lsan|sanitizer|interceptor|libc_|GI_|assert|cxa_|"
			"pthread_kill|stack_chk|fortify|chk_fail|afl_|rust_|rustc::)|"
			".*\\brustc_(?:errors::|middle::util::bug|middle::ty::context::tls|interface::callbacks)|"
			"(?:std|core|alloc)::(?:panic|sys|rt::|process::abort|terminate|option::\\w+_failed|"
			"result::unwrap_failed)|runtime[./]|llvm::(?:sys::|report_fatal|llvm_unreachable)|"
			"(?:raise|abort|panic|fancy_abort|internal_error|crash_signal|diagnostic_\\w+|"
			"(?:m|c|re)alloc|free|operator (?:new|delete).*|mem(?:cpy|move|set|cmp|chr)|"
			"str(?:n?len|n?cpy|n?cmp|n?cat|chr|dup)|_start|lib(?:c|asan)\\.so.*)$)");
	return fz_search(machinery, frame, strlen(frame), NULL, NULL);
}

static size_t
occurrences(char *const *frames, size_t count, const char *frame)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += !strcmp(frames[i], frame);
	return found;
}

static int
by_name(const void *one, const void *other)
{
	return strcmp(*(char *const *)one, *(char *const *)other);
}

/* Where a stack runs out is chance. The functions that recur are not. */
static bool
sign_overflow(struct fz_buf *signature, const fz_strings *frames)
{
	fz_strings cycle = { 0 };

	for (size_t i = 0; i < frames->len; i++)
		if (occurrences(frames->at, i + 1, frames->at[i]) == 3)
			FZ_PUSH(cycle, frames->at[i]);
	if (!cycle.len)
		return false;
	qsort(cycle.at, cycle.len, sizeof *cycle.at, by_name);
	for (size_t i = 0; i < FZ_MIN(cycle.len, CYCLE_FRAMES); i++)
		fz_buf_printf(signature, "%s%s", i ? ", " : "stack overflow in ", cycle.at[i]);
	free(cycle.at);
	return true;
}

void
fz_sign(struct fz_failure *failure, struct fz_buf *signature)
{
	fz_strings *frames = &failure->frames;
	size_t count = frames->len;

	frames->len = 0;
	for (size_t i = 0; i < count; i++) {
		char *name = bare_name(frames->at[i]);

		free(frames->at[i]);
		if (is_machinery(name))
			free(name);
		else
			frames->at[frames->len++] = name;
	}
	fz_buf_cut(signature, 0);
	if (failure->named) {
		fz_buf_puts(signature, failure->headline.data);
	} else if (!failure->overflow || !sign_overflow(signature, frames)) {
		fz_buf_puts(signature, failure->headline.len ? failure->headline.data : "crash");
		for (size_t i = 0, shown = 0; i < frames->len && shown < TOP_FRAMES; i++)
			if (!occurrences(frames->at, i, frames->at[i]))
				fz_buf_printf(signature, "%s%s", shown++ ? " < " : " in ",
				              frames->at[i]);
	}
	while (frames->len > KEPT_FRAMES)
		free(frames->at[--frames->len]);
}

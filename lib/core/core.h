/*
 * What every program needs: messages and exit status, memory, buffers, encodings, hashes,
 * random numbers, JSON access and standard output.
 *
 * Throughout lib/, functions borrow their arguments unless their comment says that they take
 * them, and what cannot be allocated ends the program.
 */
#pragma once

#include <jv.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FZ_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define FZ_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FZ_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FZ_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Compiles a file of the source tree into the program, as the string `name`. */
#define FZ_INCLUDE_TEXT(name, path)                                                             \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char name[] __attribute__((visibility("hidden")))

/* Messages go to stderr as "tool: message", with control characters made visible. */

enum fz_status { FZ_DONE, FZ_SOME_FAILED, FZ_CANNOT_START, FZ_FOUND };

extern bool fz_quiet;

_Noreturn void fz_die(const char *format, ...) FZ_PRINTF(1, 2); /* exit 2 */
void fz_warn(const char *format, ...) FZ_PRINTF(1, 2);          /* go on, and exit 1 at the end */
void fz_notice(const char *format, ...) FZ_PRINTF(1, 2);        /* no failure; hidden by -q */
void fz_progress(const char *format, ...) FZ_PRINTF(1, 2);      /* on a terminal only */
void fz_warn_once(const char *place, const char *message); /* as fz_warn, unless already said */
void fz_raise_status(enum fz_status status);
int fz_finish(void); /* flushes the output, and gives main its exit status */
const char *fz_tool(void);
double fz_now(void); /* seconds on a monotonic clock */

/* Memory */

void *fz_alloc(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *fz_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* A new struct with these initializers. */
#define FZ_NEW(type, ...) \
	((type *)memcpy(fz_alloc(1, sizeof(type)), &(type){ __VA_ARGS__ }, sizeof(type)))
char *fz_copy(const void *bytes, size_t len) __attribute__((returns_nonnull)); /* adds a NUL */
char *fz_format(const char *format, ...) FZ_PRINTF(1, 2) __attribute__((returns_nonnull));
char *fz_lasting(char *text); /* takes it, and keeps it until the program ends */
#define FZ_TEXT(...) fz_lasting(fz_format(__VA_ARGS__))
void *fz_grow(void *items, size_t *cap, size_t len, size_t size) __attribute__((returns_nonnull));

/* A growing array: zero is empty, and free(array.at) releases it. */
#define FZ_ARRAY(type)           \
	struct {                 \
		type *at;        \
		size_t len, cap; \
	}
#define FZ_PUSH(array, ...)                                                                     \
	do {                                                                                    \
		(array).at =                                                                    \
			fz_grow((array).at, &(array).cap, (array).len + 1, sizeof *(array).at); \
		(array).at[(array).len] = (__VA_ARGS__);                                        \
		(array).len++;                                                                  \
	} while (0)
#define FZ_SORT(array, compare) \
	((array).len ? qsort((array).at, (array).len, sizeof *(array).at, compare) : (void)0)

typedef FZ_ARRAY(char *) fz_strings;
void fz_strings_free(fz_strings *strings); /* the strings too */

/* Growing bytes. Zero is empty; once anything was added, a NUL follows the last byte. */
struct fz_buf {
	char *data;
	size_t len, cap;
};

char *fz_buf_room(struct fz_buf *buf, size_t extra); /* where `extra` more bytes can go */
void fz_buf_cut(struct fz_buf *buf, size_t len);     /* sets the length, within the room */
void fz_buf_add(struct fz_buf *buf, const void *bytes, size_t len);
void fz_buf_puts(struct fz_buf *buf, const char *string);
void fz_buf_putc(struct fz_buf *buf, char c);
void fz_buf_printf(struct fz_buf *buf, const char *format, ...) FZ_PRINTF(2, 3);
void fz_buf_vprintf(struct fz_buf *buf, const char *format, va_list args) FZ_PRINTF(2, 0);
void fz_buf_replace(struct fz_buf *buf, const char *old, const char *with); /* everywhere */
const char *fz_buf_text(const struct fz_buf *buf);                          /* never NULL */
void fz_buf_free(struct fz_buf *buf);

/* Files. False leaves the cause in errno; reading more than FZ_MAX_LINE is EFBIG. */

#define FZ_MAX_LINE ((size_t)64 << 20)

bool fz_read_fd(struct fz_buf *buf, int fd);
bool fz_read_file(struct fz_buf *buf, const char *path);
bool fz_write_fd(int fd, const void *bytes, size_t len);
bool fz_write_lines(int fd, const char *lines, size_t len); /* a full disk leaves no half line */
bool fz_write_file(const char *path, const void *bytes, size_t len); /* all or nothing */
int fz_open_append(const char *path); /* creates it; dies if it cannot, or if it is gzip */
/* Adds a newline. Safe among many writers, and after a line that a kill tore. */
bool fz_append_line(int fd, const char *line, size_t len);
bool fz_make_folders(const char *path);
const char *fz_own_folder(void);        /* of this program, where the other tools are too */
char *fz_config_path(const char *name); /* in the user's folder of settings for fz */
/* A text file that an option names, without its BOM and CRs. Dies if it cannot be read. */
char *fz_load_text(const char *path);

/* Encodings. The functions that take a buffer append to it. */

bool fz_is_utf8(const char *bytes, size_t len);
size_t fz_utf8_prefix(const char *text, size_t len, size_t most); /* bytes, in whole characters */
void fz_buf_utf8(struct fz_buf *buf, const char *bytes, size_t len); /* stray bytes become \xNN */
/* Safe for a terminal: so do controls other than newline and tab, and direction overrides. */
void fz_buf_printable(struct fz_buf *buf, const char *bytes, size_t len);
void fz_buf_json(struct fz_buf *buf, const char *bytes, size_t len); /* a quoted JSON string */
void fz_buf_shell(struct fz_buf *buf, const char *word);             /* one word for sh */
void fz_buf_base64(struct fz_buf *buf, const void *bytes, size_t len);
bool fz_buf_unbase64(struct fz_buf *buf, const char *text, size_t len);

/* Hashes */

struct fz_hash {
	uint64_t high, low;
};
struct fz_hex {
	char text[33];
};

uint64_t fz_hash64(const void *bytes, size_t len);
struct fz_hash fz_hash128(const void *bytes, size_t len);
struct fz_hex fz_hex(struct fz_hash hash);

/* Numbers by key. Zero is empty. Only a 128-bit hash of each key is kept. */
struct fz_map {
	struct fz_slot *slots;
	size_t len, cap;
};

size_t *fz_map_at(struct fz_map *map, const void *key, size_t len); /* a new key holds 0 */
size_t fz_map_get(const struct fz_map *map, const void *key, size_t len);
bool fz_is_new(struct fz_map *seen, const char *key); /* and from now on it is not */
void fz_map_free(struct fz_map *map);

/* Random numbers: the same on every machine for one seed. */

#define FZ_MAX_SEED ((INT64_C(1) << 53) - 1)

struct fz_random {
	uint64_t state; /* the seed, at first */
};

int64_t fz_random_seed(void);
uint64_t fz_random(struct fz_random *random);
size_t fz_below(struct fz_random *random, size_t limit); /* 0 when the limit is */
double fz_uniform(struct fz_random *random);             /* in [0, 1) */

/*
 * JSON that may have any shape. A path is keys and array indexes joined by dots, as in
 * "choices.0.text". What is missing or of another kind gives null, NULL or the fallback.
 */

jv fz_peek(jv value, const char *path);                 /* borrowed, and lives as long as `value` */
jv fz_json(jv value, const char *path);                 /* the caller frees it */
jv fz_json_array(jv value, const char *path);           /* likewise; empty if there is none */
const char *fz_json_string(jv value, const char *path); /* lives as long as `value` */
const char *fz_json_or(jv value, const char *path, const char *fallback);
double fz_json_number(jv value, const char *path, double fallback);
bool fz_json_true(jv value, const char *path);
bool fz_json_is(jv value, const char *path, const char *string);
bool fz_json_has(jv value, const char *path);            /* there, and not null */
void fz_json_set(jv *object, const char *key, jv value); /* takes the value */
jv fz_json_text(const char *bytes, size_t len);          /* a string, as by fz_buf_utf8 */
void fz_buf_dump(struct fz_buf *buf, jv value);
const struct fz_buf *fz_dumped(jv value); /* the same text, valid until the next call */
jv fz_load_json(const char *path);        /* a file that an option names; dies if it is not JSON */
jv fz_buf_parse(const struct fz_buf *text); /* invalid if it is not JSON */

/*
 * Builds JSON from a form without quotes, as in "{role: user, content: [%s, %v], n: %f}". %s is a
 * string as by fz_json_text, %t one that is taken, %f a double, and %v a jv, which is taken too. A
 * member whose string is NULL is left out. Words other than true and false are strings.
 */
jv fz_pack(const char *form, ...);

/* FZ_EACH visits the items of the array at a path, if there is one. All is borrowed. */

struct fz_item {
	jv array, json;
	const char *text; /* NULL unless it is a string */
	int index;
};

bool fz_next_item(struct fz_item *item);
#define FZ_EACH(item, parent, path) \
	for (struct fz_item item = { fz_peek(parent, path), .index = -1 }; fz_next_item(&(item));)

/*
 * Standard output, in whole lines. A closed pipe ends the program quietly, and a failed write
 * ends it with status 1. SIGINT, SIGTERM and SIGHUP end it once the lines so far are out.
 */

void fz_print(const char *text, size_t len); /* a newline is added if it is missing */
void fz_flush(void);                         /* call before waiting for anything */
void fz_catch_signals(void);
/* While it is on, such a signal leaves the program until an alarm, 2 s later, to write more. */
void fz_linger(bool on);
bool fz_interrupted(void);
void fz_on_end(void (*cleanup)(void)); /* runs at exit and in signal handlers, so keep it safe */
void fz_forget_cleanups(void);         /* in a forked child */

/* The screen and the keyboard, both on /dev/tty, since stdin and stdout carry records. */
#include "review.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

enum { ESCAPE = 27, ESCAPE_MS = 100, TAB_STOP = 4 };

static int tty = -1;
static struct termios cooked;
static volatile sig_atomic_t on_screen;

void
open_terminal(void)
{
	tty = open("/dev/tty", O_RDWR | O_CLOEXEC);
	if (tty < 0 || tcgetattr(tty, &cooked) < 0)
		fz_die("there is no terminal; --apply adds saved labels without one");
}

static void
send_text(const char *text)
{
	fz_write_fd(tty, text, strlen(text));
}

void
leave_screen(void)
{
	if (!on_screen)
		return;
	on_screen = 0;
	send_text("\033[?7h\033[?25h\033[?1049l");
	tcsetattr(tty, TCSAFLUSH, &cooked);
}

static void
on_resize(int number)
{
	(void)number; /* it only has to interrupt poll */
}

void
enter_screen(void)
{
	struct termios raw = cooked;

	raw.c_lflag &= ~(ICANON | ECHO);
	raw.c_cc[VMIN] = 1;
	raw.c_cc[VTIME] = 0;
	raw.c_cc[VSUSP] = raw.c_cc[VQUIT] = _POSIX_VDISABLE; /* they would leave the terminal raw */
	setlocale(LC_CTYPE, "C.UTF-8");
	sigaction(SIGWINCH, &(struct sigaction){ .sa_handler = on_resize }, NULL);
	fz_on_end(leave_screen);
	on_screen = 1;
	tcsetattr(tty, TCSAFLUSH, &raw);           /* keys typed blindly must label nothing */
	send_text("\033[?1049h\033[?25l\033[?7l"); /* other screen, no cursor, no wrapping */
}

static fz_strings
wrap(const char *text, int columns)
{
	fz_strings rows = { 0 };

	do {
		struct fz_buf row = { 0 };

		for (int used = 0; *text && *text != '\n';) {
			wchar_t wide = L'?';
			int size = mbtowc(&wide, text, MB_CUR_MAX);
			int width = wide == '\t' ? TAB_STOP - used % TAB_STOP
			                         : FZ_MAX(wcwidth(wide), 0);

			if (used && used + width > columns)
				break;
			size = FZ_MAX(size, 1);
			if (wide == '\t')
				fz_buf_printf(&row, "%*s", width, "");
			else
				fz_buf_add(&row, text, size);
			used += width;
			text += size;
		}
		fz_buf_puts(&row, "");
		FZ_PUSH(rows, row.data);
		text += *text == '\n';
	} while (*text);
	return rows;
}

static void
put_row(struct fz_buf *out, size_t row, const char *style, const char *text)
{
	fz_buf_printf(out, "\033[%zuH\033[K\033[%sm%s\033[m", row + 1, style, text);
}

/* Gives the row after the last. */
static size_t
put_rows(struct fz_buf *out, size_t row, const char *style, fz_strings *rows)
{
	for (size_t i = 0; i < rows->len; i++)
		put_row(out, row++, style, rows->at[i]);
	fz_strings_free(rows);
	return row;
}

void
draw(struct screen *screen)
{
	struct winsize size = { 0 };

	ioctl(tty, TIOCGWINSZ, &size);
	int columns = size.ws_col ? size.ws_col : 80;
	size_t height = size.ws_row ? size.ws_row : 24;
	fz_strings title = wrap(screen->title, columns), body = wrap(screen->body, columns);
	fz_strings status = wrap(screen->status, columns), keys = wrap(screen->keys, columns);
	size_t fixed = 2 + title.len + status.len + keys.len;
	struct fz_buf out = { 0 };

	screen->page = height > fixed ? height - fixed : 1;
	size_t last_top = body.len - FZ_MIN(body.len, screen->page);
	screen->top = FZ_MIN(screen->top, last_top);

	put_row(&out, 0, "2", screen->header);
	size_t row = put_rows(&out, 1, "1", &title);
	for (size_t i = screen->top; i < screen->top + screen->page; i++)
		put_row(&out, row++, "", i < body.len ? body.at[i] : "");
	put_row(&out, row++, "2", screen->top < last_top ? "-- more: space --" : "");
	row = put_rows(&out, row, "1", &status);
	put_rows(&out, row, "2", &keys);
	send_text(out.data);
	fz_buf_free(&out);
	fz_strings_free(&body);
}

static int
read_byte(int wait_ms)
{
	unsigned char byte;

	if (poll(&(struct pollfd){ .fd = tty, .events = POLLIN }, 1, wait_ms) <= 0)
		return KEY_NONE;
	ssize_t got = read(tty, &byte, 1);
	return got == 1 ? byte : got < 0 && errno == EINTR ? KEY_NONE : KEY_END;
}

int
read_key(void)
{
	static const char endings[] = "ABCD56";
	static const int keys[] = { 'k', 'j', 'l', 'h', KEY_PAGE_UP, ' ' };
	int key = read_byte(-1);

	if (key != ESCAPE)
		return key;
	key = read_byte(ESCAPE_MS);
	if (key != '[' && key != 'O')
		return KEY_NONE;

	/* All of the sequence is read, so that no letter in it is taken for a label. */
	int first = key = read_byte(ESCAPE_MS);
	while (key >= ' ' && key < '@')
		key = read_byte(ESCAPE_MS);

	const char *found = key > 0 ? strchr(endings, key == '~' ? first : key) : NULL;
	return found ? keys[found - endings] : KEY_NONE;
}

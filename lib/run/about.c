/* What a bug report must say of the target. Findings carry it, since they may be read elsewhere. */
#include "run/target.h"

#include <sys/utsname.h>

static void
add_member(struct fz_buf *json, const char *key, const char *text)
{
	fz_buf_printf(json, ",\"%s\":", key);
	fz_buf_json(json, text, strlen(text));
}

/* As in "Ubuntu 24.04 LTS, x86_64". */
static char *
platform(void)
{
	FZ_PATTERN(pretty, "^PRETTY_NAME=\"?([^\"\\n]+)");
	struct fz_buf release = { 0 };
	struct utsname system = { 0 };
	struct fz_match match;

	uname(&system);
	fz_read_file(&release, "/etc/os-release");
	struct fz_span name = fz_matches(&pretty, fz_buf_span(&release), &match)
	                              ? match.group[1]
	                              : fz_span_of(system.sysname);
	char *text = fz_format("%.*s, %s", (int)name.len, name.at, system.machine);

	fz_buf_free(&release);
	return text;
}

void
fz_note_about(struct fz_target *target, jv settings)
{
	static const char *const keys[] = { "version", "about", "tracker" };
	char *machine = platform();

	add_member(&target->about, "platform", machine);
	for (size_t i = 0; i < FZ_COUNT(keys); i++)
		if (fz_json_string(settings, keys[i]))
			add_member(&target->about, keys[i], fz_json_string(settings, keys[i]));
	free(machine);
}

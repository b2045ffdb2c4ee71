#include "corpus.h"

#include <dirent.h>
#include <sys/file.h>

enum { MOST_FOR_AFL = 1 << 20 };

static char *folder;
static bool numbered;
static DIR *listing;
static size_t next_number;
static struct fz_map saved; /* by hash, which ends each name */

void
folder_open(const char *path, bool for_afl)
{
	folder = fz_format("%s%s", path, for_afl ? "/fz/queue" : "");
	numbered = for_afl;
	if (!fz_make_folders(folder) || !(listing = opendir(folder)))
		fz_die("%s: %m", folder);
	if (!numbered)
		return;
	/* afl-fuzz stops at a gap in the numbers, or skips a double. The lock lasts until exit. */
	flock(dirfd(listing), LOCK_EX);
	for (struct dirent *entry; (entry = readdir(listing));) {
		const char *hash = strstr(entry->d_name, ",fz:");

		next_number += !strncmp(entry->d_name, "id:", 3);
		if (hash)
			fz_is_new(&saved, hash + 4);
	}
}

static void
save(struct fz_record *record, const struct fz_buf *code)
{
	struct fz_hex hash = fz_hex(fz_hash128(code->data, code->len));

	if ((numbered && (!code->len || code->len > MOST_FOR_AFL)) ||
	    fz_map_get(&saved, hash.text, strlen(hash.text)))
		return;
	char *path = numbered ? fz_format("%s/id:%06zu,fz:%s", folder, next_number, hash.text)
	                      : fz_format("%s/%s", folder, hash.text);

	if (fz_write_file(path, code->data, code->len)) {
		next_number += fz_is_new(&saved, hash.text);
		fz_record_succeed(record);
	} else {
		fz_record_fail(record, "%s: %m", folder);
	}
	free(path);
}

/* Findings stay out: libFuzzer ends at the first one in its corpus. */
void
keep(struct fz_record *record)
{
	bool wanted = folder && fz_has_program(record) &&
	              (!fz_is_finding(record) || fz_verdict_of(record) == FZ_NO_VERDICT);
	const char *flaw = NULL;
	struct fz_program *program = wanted ? fz_program_of(record, &flaw) : NULL;

	if (flaw)
		fz_record_fail(record, "%s", flaw);
	if (program)
		save(record, fz_code(program));
	fz_program_free(program);
	fz_write(record);
}

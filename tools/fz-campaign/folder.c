/* The campaign's folder: making it, making it fit to resume, and how far it has come. */
#include "campaign.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static const char *const record_files[] = {
	"history.ndjson", "written.ndjson", "corpus.ndjson", "findings.ndjson",
	"topics.ndjson",  "stats.ndjson",   "rounds.ndjson",
};
static const char *const optional_files[] = {
	"filed.ndjson",     "round/written",  "round/ran",    "round/kept",   "round/found",
	"round/summarized", "round/embedded", "round/judged", "round/signed",
};

const char *
in_folder(const char *name)
{
	return FZ_TEXT("%s/%s", variable("dir"), name);
}

bool
exists(const char *path)
{
	return access(path, F_OK) == 0;
}

/* A campaign that was killed as it began may have left its lock, and a draft of campaign.json. */
static bool
is_unused(const char *path)
{
	DIR *folder = opendir(path);
	bool unused = folder || errno == ENOENT;

	for (struct dirent *entry; folder && unused && (entry = readdir(folder));)
		unused = strstr("/./../lock/campaign.part/", FZ_TEXT("/%s/", entry->d_name));
	if (folder)
		closedir(folder);
	return unused;
}

const char *
stored_seed(void)
{
	static jv json;
	const char *path = in_folder("campaign.json");

	if (!exists(path) && is_unused(variable("dir")))
		return NULL;
	if (!exists(path))
		fz_die("%s is neither an empty folder nor a campaign", variable("dir"));
	json = fz_load_json(path);
	if (fz_json_number(json, "format", 0) != 1 || !fz_json_string(json, "seed"))
		fz_die("%s: not a format that this release knows", path);
	return fz_json_string(json, "seed");
}

void
prepare_folder(void)
{
	const char *path = in_folder("campaign.json"), *draft = in_folder("campaign.part");
	const char *text = FZ_TEXT("{\"format\":1,\"seed\":\"%s\"}\n", variable("seed"));

	if (!exists(path) && (fz_run_tool(text, draft, "cat") != 0 || rename(draft, path) < 0))
		fz_die("cannot write %s", path);
	for (size_t i = 0; i < FZ_COUNT(record_files); i++) {
		const char *file = in_folder(record_files[i]);
		const char *copy = in_folder(FZ_TEXT("round/done/%s", record_files[i]));

		mend(file);
		/* A round that was killed as it ended has copies ready, which lack later edits. */
		if (exists(copy) && count_lines(copy) < count_lines(file))
			fz_die("%s would replace a longer file; remove the one you do not want",
			       copy);
	}
	mend(variable("FZ_LEDGER"));
	for (size_t i = 0; i < FZ_COUNT(optional_files); i++)
		if (exists(in_folder(optional_files[i])))
			mend(in_folder(optional_files[i]));
}

struct progress
read_progress(void)
{
	struct progress progress = { 0 };
	jv last = jv_null();

	FZ_EACH_RECORD (totals, in_folder("rounds.ndjson")) {
		progress.idle = fz_json_number(totals->json, "programs", 0) ==
		                fz_json_number(last, "programs", -1);
		progress.rounds++;
		jv_free(last);
		last = jv_copy(totals->json);
	}
	double edges = fz_json_number(last, "edges", -1);

	progress.elapsed = fz_json_number(last, "elapsed", 0);
	set_variable("n", FZ_TEXT("%" PRId64, progress.rounds));
	set_variable("bugs", FZ_TEXT("%.0f", fz_json_number(last, "bugs", 0)));
	set_variable("so_far", FZ_TEXT("programs %.0f, %snew bugs %.0f, $%.15g",
	                               fz_json_number(last, "programs", 0),
	                               edges < 0 ? "" : FZ_TEXT("edges %.0f, ", edges),
	                               fz_json_number(last, "bugs", 0),
	                               round(fz_json_number(last, "usd", 0) * 1000) / 1000));
	jv_free(last);
	return progress;
}

/* It only informs, so a failure to write it stops nothing. */
void
write_status(const char *stage, double seconds)
{
	const char *line = FZ_TEXT("%s: %.0f of %s s, %s\n", stage, seconds, variable("limit"),
	                           variable("so_far"));

	fz_write_file(in_folder("status"), line, strlen(line));
}

/*
 * GitHub knows an alert by its rule, its path and primaryLocationLineHash. A bug's fingerprint will
 * not do for these, since the lines and offsets in a signature move with each commit of the target.
 */
#include "report.h"

struct alert {
	struct entry *entry;
	const char *plain; /* the signature without its positions */
	const char *place; /* with them, and with the faulting instruction */
};

/* Checks in one function keep their order as lines move, unlike the order of discovery. */
static int
compare_alerts(const void *left, const void *right)
{
	const struct alert *a = left, *b = right;
	int order = strcmp(a->plain, b->plain);

	order = order ? order : strverscmp(a->place, b->place);
	return order ? order : a->entry < b->entry ? -1 : 1;
}

void
identify_alerts(void)
{
	FZ_ARRAY(struct alert) alerts = { 0 };

	for (size_t i = 0; i < report.entries.len; i++) {
		struct entry *entry = &report.entries.at[i];
		struct fz_record *record = fz_bug_record(entry->bug);
		const char *signature = fz_specific_signature(record);
		const char *site = fz_json_or(record->json, "run.site", "");
		struct fz_buf plain = { 0 };

		entry->alert = entry->bug->fingerprint;
		if (signature && !fz_has_former_format(record)) {
			fz_buf_puts(&plain, signature);
			fz_drop_positions(&plain);
			FZ_PUSH(alerts,
			        (struct alert){ entry, temporary(plain.data),
			                        temporary(fz_format("%s %s", signature, site)) });
		}
		fz_record_free(record);
	}
	FZ_SORT(alerts, compare_alerts);
	for (size_t i = 0, nth = 0; i < alerts.len; i++) {
		const char *plain = alerts.at[i].plain;

		nth = i && !strcmp(plain, alerts.at[i - 1].plain) ? nth + 1 : 0;
		/* A signature with no positions thus keeps the alert that 0.1.0 gave it. */
		const char *key = nth ? temporary(fz_format("%s\n%zu", plain, nth)) : plain;

		alerts.at[i].entry->alert = fz_hex(fz_hash128(key, strlen(key)));
	}
	free(alerts.at);
}

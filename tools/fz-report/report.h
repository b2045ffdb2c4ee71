/* What fz-report learns from its input, and the formats that tell it. */
#ifndef REPORT_H
#define REPORT_H

#include "bug/bug.h"
#include "report/report.h"

enum { SAMPLES = 5 };

/* A bug, with what only a report needs. */
struct entry {
	const struct fz_bug *bug;
	size_t record, finding; /* how many of each had been read when it turned up */
	size_t cluster;         /* from 1; 0 for none */
	size_t next_related;    /* the members of a cluster form a ring of indexes */
	size_t same_symptom;    /* bugs that share only its symptom */
	size_t number;          /* its place in the report, from 1 */
	fz_strings duplicates;  /* a line about each of the first few */
	char *reproducer;       /* the path, if one was written */
};

struct funnel {
	size_t records, valid, findings, unique, reproduced, good;
	size_t open, known, dismissed, same_symptom;
	size_t verdicts[FZ_NO_VERDICT + 1];
	size_t absent[FZ_NO_VERDICT + 1]; /* of those, how many only --stats tells of */
};

/* All processes together, at one moment of --stats. Findings are of the verdicts in the input. */
struct moment {
	double programs, findings, edges;
};

struct stats {
	FZ_ARRAY(struct moment) timeline;
	struct moment end; /* zero without --stats */
	double verdicts[FZ_NO_VERDICT];
	double seconds; /* summed over processes */
};

/* Bugs grow as effort to the power of `exponent`. The bounds are a 95% confidence interval. */
struct growth {
	const char *unit; /* of effort: "programs" or "findings" */
	double effort;
	FZ_ARRAY(double) found; /* the effort at which each unique bug turned up, rising */
	bool fitted;
	double exponent, low, high;
};

enum axis { BY_MODEL, BY_TOPIC, BY_STRATEGY, AXES };

struct cost {
	char *name; /* NULL for what has no such label */
	double usd;
	size_t calls, unique, good;
};

struct costs {
	struct cost total;
	struct {
		FZ_ARRAY(struct cost) rows; /* the costliest first */
		struct fz_map by_name;
	} by[AXES];
};

/* How often each distinct line was seen, in order of appearance. */
struct tally {
	fz_strings lines;
	struct fz_map counts;
};

struct report {
	const char *title;
	bool all; /* --all */
	struct fz_bugs bugs;
	FZ_ARRAY(struct entry) entries; /* as bugs.all */
	struct entry **ranked;          /* open bugs first */
	size_t shown;                   /* how many of those --limit allows */
	size_t records_read, findings_read;
	struct funnel funnel;
	struct stats stats;
	struct growth growth;
	struct costs *costs; /* NULL without --ledger */
	struct tally targets, oracles, rules, evidence, models;
	/* Sentences that formats share, with no untrusted text. The last three may be NULL. */
	char *headline, *growth_sentence, *cost_sentence, *limit_sentence;
};

/* A bug as it is handed to a format. */
struct shown {
	const struct entry *entry;
	const struct fz_bug *bug;
	struct fz_record *record;
	struct fz_view view;
};

extern struct report report;

/* gather.c */
void read_findings(char *const *files);
void sum_up(void);
size_t tally_of(const struct tally *tally, const char *line);
const char *status_of(const struct fz_bug *bug); /* "open", "dismissed" or "known" */

/* stats.c */
void read_stats(char *const *files);

/* growth.c */
void fit_growth(void);
double doubling_yield(const struct growth *growth, double exponent);

/* costs.c */
extern const char *const axis_names[AXES];
struct costs *read_costs(char *const *ledgers);
void add_cost(struct cost *sum, const struct cost *part);

/* words.c */
void write_sentences(void);
const char *plural(size_t count);
/* As in "3 crash, 1 hang". */
void add_verdicts(struct fz_buf *line, const size_t *counts, enum fz_verdict first);
struct fz_digits dollars(double usd, size_t among);

/* show.c */
extern struct fz_buf out; /* what is yet to be printed */
void put(const char *format, ...) FZ_PRINTF(1, 2);
void end_line(void); /* prints it */
typedef void bug_format(const struct shown *shown);
/* Its parts get about so many lines; with 0, it has only a title. */
struct fz_view view_of(const struct entry *entry, const struct fz_record *record, size_t lines);
void show_bug(const struct entry *entry, size_t lines, bug_format *add);
void show_bugs(size_t count, size_t lines, bug_format *add, const char *separator);

/* reproducers.c */
char *name_of(const struct fz_bug *bug, const struct fz_record *record);
void write_reproducers(const char *folder);

/* The formats. Each puts the whole report. */
void add_member(const char *key, const char *text); /* ,"key":"text" */
void print_text(void);
void print_markdown(void);
void print_json(void);
void print_sarif(void);
void print_junit(void);
void print_html(void);

/* The parts of the HTML page. */
void add_markup(const char *text);                   /* as text, in HTML or XML */
void add_element(const char *tag, const char *text); /* the tag may have attributes */
void add_overview(void);
void add_appendix(void);
void add_discovery_chart(void);
void add_coverage_chart(void);

#endif

/* What fz-report learns from its input, and the formats that tell it. */
#pragma once

#include "bug/bug.h"
#include "bug/builds.h"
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
	size_t age;             /* of a regression, in versions; SIZE_MAX for any other bug */
	bool unsafe, reduced;   /* it may be a vulnerability; one of its findings was reduced */
	fz_strings duplicates;  /* a line about each of the first few */
	struct fz_hex alert;    /* its identity in SARIF; else empty */
	char *reproducer;       /* the path, if one was written */
};

/* Every count that a report gives. */
struct funnel {
	size_t runs;     /* of programs */
	size_t hits;     /* runs that failed, which JSON calls findings */
	size_t findings; /* hits that are in the input */
	size_t bugs;     /* distinct, not known, and with more than a symptom of their own */
	size_t unique;   /* the same, with those that only share a symptom */
	size_t reproduced, good;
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
	double seconds; /* during which any process ran */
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
	size_t calls, unique, bugs, good;
};

/* By one model, topic or strategy a row. */
struct breakdown {
	FZ_ARRAY(struct cost) rows; /* the costliest first */
	struct fz_map by_name;
};

/* How often each distinct line was seen, in order of appearance. */
struct tally {
	fz_strings lines;
	struct fz_map counts;
};

struct report {
	const char *title, *reproducers;
	bool all; /* --all */
	struct fz_bugs bugs;
	FZ_ARRAY(struct entry) entries; /* as bugs.all */
	struct entry **ranked;          /* open bugs first */
	size_t shown;                   /* how many of those --limit allows */
	size_t records_read;
	struct funnel funnel;
	struct stats stats;
	struct growth growth;
	bool has_ledger;
	struct cost cost;
	struct breakdown cost_by[AXES];
	struct tally builds, targets, oracles, rules, evidence, models;
};

/* A bug as it is handed to a format. */
struct shown {
	struct entry *entry;
	const struct fz_bug *bug;
	struct fz_record *record;
	struct fz_view view;
};

extern struct report report;

/* gather.c */
void read_findings(char *const *files);
void sum_up(void);
const char *status_of(const struct fz_bug *bug); /* "open", "dismissed" or "known" */

const char *build_names(void); /* temporary and untrusted; NULL if no finding names one */

/* stats.c */
void read_stats(char *const *files);

/* growth.c */
void fit_growth(void);
double doubling_yield(double exponent);

/* costs.c */
extern const char *const axis_names[AXES];
void read_costs(char *const *ledgers);
void add_cost(struct cost *sum, const struct cost *part);

/* words.c. These texts hold nothing untrusted, and are temporary. */
const char *headline(void);
const char *duration(void);                        /* this and the next three may be NULL */
const char *growth_sentence(const char *programs); /* the word for them */
const char *cost_sentence(void);
const char *limit_sentence(void);
const char *counted(size_t count, const char *noun);                   /* "1 bug", "1,200 bugs" */
const char *verdict_list(const size_t *counts, enum fz_verdict first); /* "3 crash, 1 hang" */
const char *dollars(double usd, size_t among);

/* show.c */
extern struct fz_buf out; /* what is yet to be printed */
void put(const char *format, ...) FZ_PRINTF(1, 2);
void end_line(void);                  /* prints it, and frees what is temporary */
const char *temporary(char *text);    /* takes the text */
const char *markup(const char *text); /* as text in HTML or XML; temporary */
const char *quoted(const char *text); /* a JSON string, or null; temporary */
typedef void bug_format(const struct shown *shown);
/* Its parts get about so many lines; with 0, it has only a title. */
void show_bug(struct entry *entry, size_t lines, bug_format *add);
struct fz_issue issue_of(const struct shown *shown);
void show_bugs(size_t count, size_t lines, bug_format *add, const char *separator);

/* alerts.c */
void identify_alerts(void);

/* reproducers.c */
const char *name_of(const struct shown *shown); /* temporary */
void write_reproducers(void);

/* The formats. Each puts the whole report. */
void print_text(void);
void print_markdown(void);
void print_json(void);
void print_sarif(void);
void print_junit(void);
void print_html(void);

/* The parts of the HTML page. */
void add_header(void);
void add_charts(void);
void add_appendix(void);

/* kin.c */

void add_kin(struct fz_view *view, const struct fz_bug *bug);
char *kin_json(const struct fz_bug *bug, bool merged); /* the items of an array */

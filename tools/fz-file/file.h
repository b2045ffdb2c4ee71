#pragma once

#include "bug/bug.h"
#include "net/tracker.h"
#include "report/report.h"

/* A bug that deserves an issue, unless it has one. */
struct candidate {
	const struct fz_bug *bug;
	char *title;
	char *url;     /* of the issue that fz-file opened for it, now or earlier */
	char *mention; /* of someone else's issue with its signature */
	double thread; /* the number of that issue, if a comment may go there; else 0 */
	char *failure; /* why it could not be opened */
	double sent;   /* when a request for it left, if its fate is unknown; else 0 */
};

/* A candidate's signature as release 0.1.0 had it, which others may share. */
struct former {
	struct fz_hash hash;
	size_t candidate;
};

struct filing {
	struct fz_grouped input;
	FZ_ARRAY(struct candidate) candidates;
	struct fz_map by_quote; /* numbers from 1, by fingerprint and by signature */
	FZ_ARRAY(struct former) formers;
	struct fz_tracker tracker;
	fz_strings labels;
	bool comment, memory_faults; /* the options */
	const char *journal_path;
	int journal;
};

extern struct filing filing;

/* earlier.c: what was filed before, by the journal and by the tracker. */
struct candidate *candidate_for(const char *text); /* in by_quote */
void read_journal(void);
bool add_to_journal(const struct candidate *candidate, const char *state);
bool search_tracker(void);
bool search_comments(struct candidate *candidate); /* sets `url` if one of them is ours */

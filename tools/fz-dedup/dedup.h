/* What the files of fz-dedup share. */
#ifndef DEDUP_H
#define DEDUP_H

#include "finding/describe.h"
#include "model/model.h"

enum { NEAREST = 10 };

struct settings {
	struct fz_model *judge; /* NULL is builtin */
	double threshold;       /* negative for the embedding model's own */
	bool trust_clusters, trust_symptoms, unique;
};

extern struct settings settings;

/* Where several bugs match, the highest counts. A regression that was shown once is open. */
enum standing { SEEN, CLOSED, OPEN };

/* A known record or a finding that no key tied to an earlier one. Each has a vector. */
struct bug {
	char *id;           /* as JSON */
	char *brief;        /* for the judge */
	uint64_t signature; /* a hash, or 0 for none */
	size_t row;
	struct bug *same; /* the earlier bug that this turned out to be */
	bool by_vector;   /* and how */
	bool awaited;     /* until the judge answers */
	bool undecided;   /* until that answer is heeded */
	enum standing standing;
	jv known; /* what to say about a known record; else null */
};

typedef FZ_ARRAY(struct bug *) bug_list;

extern bug_list bugs; /* by row */

struct neighbour {
	struct bug *bug;
	float cosine;
};

/* Nearest first: NEAREST bugs, and the undecided among them. */
typedef FZ_ARRAY(struct neighbour) neighbours;

/* A finding on its way from the input to the output. */
struct finding {
	struct fz_record *record;
	struct bug *own; /* NULL if a key settled it */
	neighbours nearest;
	bool examined; /* so it is settled, but for any answer that is awaited */
	bool reviewed; /* a person has ruled that it is no duplicate */

	enum fz_ruling answer;
	struct bug *match;
	const char *by;
	float cosine; /* when it is by vector */

	struct finding *next;
};

/* bugs.c: all that was seen so far, by key */

void load_bugs(const char *path, bool known);
void admit(struct finding *finding); /* finds its match by a key, or makes it a bug of its own */
struct bug *first_with_symptom(const struct finding *finding); /* NULL if that is itself */
struct bug *original(struct bug *bug);
/* A bug with no signature takes that of its duplicate, or it could join two by vector. */
void lend_signature(struct bug *bug, const struct fz_record *duplicate);
void bugs_free(void);

/* space.c: the same, by vector */

const fz_vector *read_vector(struct fz_record *record); /* NULL if it has no words */
void place_vector(void);                                /* the one last read becomes the next row */
struct neighbour near_copy(const struct bug *bug);      /* of an earlier bug; else none */
void find_nearest(const struct bug *bug, neighbours *nearest);
const char *space_model(void);
double space_threshold(void);
void space_free(void);

/* judge.c */

char *brief_of(const struct fz_record *record);
/* Asks about the finding, unless it is the first. Calls `answered` after each answer. */
void judge(struct finding *finding, void (*answered)(void));

#endif

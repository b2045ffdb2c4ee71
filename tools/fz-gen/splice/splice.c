/* The strategy's loop: choose a host, make a batch of children, hear how earlier ones fared. */
#include "splice.h"

enum {
	BATCH = 16, /* children of one host, with one set of operators */
	MOST_CHANGES = 4,
	DARING_PERCENT = 20,  /* of children may have one change that looks odd, */
	MOST_DARING = 3,      /* in up to this many ways */
	MOST_FAILURES = 2000, /* duplicates in a row, before a topic counts as used up */
};

static void
copy_text(struct text *to, const struct text *from)
{
	to->at = fz_grow(to->at, &to->cap, from->len, sizeof *to->at);
	memcpy(to->at, from->at, from->len * sizeof *to->at);
	*to = (struct text){ to->at, from->len, to->cap, from->language, from->tabs };
}

/* Changes that make the draft look odd are undone, but for one now and then. */
static void
change_text(struct draft *draft, uint32_t operators)
{
	static struct text saved;
	const struct text *good = &draft->host->text;
	size_t changes = 1 + fz_below(draft->random, 1 + fz_below(draft->random, MOST_CHANGES));
	size_t odd = draft->host_oddity;
	bool daring = chance(draft, DARING_PERCENT);

	copy_text(&draft->text, good);
	for (int tries = 0; changes && tries < 12; tries++) {
		size_t donor_count = draft->donor_count;
		size_t most = odd + (daring ? MOST_DARING : 0);
		size_t now =
			apply_operator(draft, operators) ? oddity(&draft->text, most) : SIZE_MAX;

		if (now > most) {
			draft->donor_count = donor_count;
			copy_text(&draft->text, good);
			continue;
		}
		daring = daring && now <= odd;
		odd = now;
		if (--changes)
			copy_text(&saved, &draft->text);
		good = &saved;
	}
}

static bool
make_child(const struct plan *plan, struct draft *draft, size_t topic, uint32_t operators)
{
	static struct fz_buf code, parents;
	const struct parent *host = draft->host;
	size_t byte_changes =
		host->text.len ? chance(draft, 3) : (size_t)1 << fz_below(draft->random, 4);

	draft->donor_count = draft->arena_used = 0;
	draft->max_size = FZ_MAX((size_t)plan->max_size, fz_code(host->program)->len + 256);
	fz_buf_cut(&code, 0);
	if (host->text.len) {
		change_text(draft, operators);
		render(&draft->text, &code);
	} else {
		fz_buf_add(&code, fz_code(host->program)->data, fz_code(host->program)->len);
	}
	bool was_text = host->text.len && byte_changes && fz_is_utf8(code.data, code.len);
	while (byte_changes--)
		change_bytes(draft, &code);
	if (!code.len || code.len > draft->max_size ||
	    (was_text && !fz_is_utf8(code.data, code.len)))
		return false;

	fz_buf_cut(&parents, 0);
	fz_buf_puts(&parents, fz_id_json(host->id));
	for (size_t i = 0; i < draft->donor_count; i++) {
		fz_buf_putc(&parents, ',');
		fz_buf_puts(&parents, fz_id_json(draft->donors[i]->id));
	}
	struct fz_program *program = fz_with_code(host->program, code.data, code.len);
	bool is_new = emit(plan, &(struct child){ program, host->lang, topic_name(topic),
	                                          .parents = parents.data });

	fz_program_free(program);
	return is_new;
}

/* False when the topic has nothing new to give. */
static bool
make_batch(const struct plan *plan, struct draft *draft, size_t topic, size_t count)
{
	for (size_t failures = 0; count && failures < MOST_FAILURES;) {
		struct parent *host = choose_host(topic, draft->random);
		uint32_t operators = choose_operators(draft->random);

		if (!(draft->host = host))
			return false;
		draft->host_oddity = oddity(&host->text, SIZE_MAX);
		for (int tries = 0; count && tries < 2 * BATCH; tries++) {
			bool made = make_child(plan, draft, topic, operators);

			count -= made;
			failures = made ? 0 : failures + 1;
			host->children++;
		}
	}
	return !count;
}

static void
catch_up(const struct plan *plan, struct fz_random *random)
{
	for (struct fz_record *record; (record = read_followed(plan)); fz_record_free(record)) {
		learn_from(record);
		if (!is_known_finding(record))
			add_parent(record, true, random);
	}
}

void
make_by_splicing(const struct plan *plan)
{
	static struct draft draft;
	struct fz_random random = { plan->seed };
	size_t idle = 0; /* topics in a row that gave nothing */

	draft.random = &random;
	for (struct fz_record *record; (record = read_history(plan)); fz_record_free(record))
		add_parent(record, false, &random);
	catch_up(plan, &random);
	for (size_t turn = 0; idle < topic_count() && wants_more(plan, 0); turn++) {
		/* Small enough, in a short run, that every topic and many hosts get their turn. */
		size_t share =
			FZ_MIN(((size_t)plan->total - emitted()) / topic_count() / 64, BATCH);

		idle = make_batch(plan, &draft, turn % topic_count(), FZ_MAX(share, 1)) ? 0
		                                                                        : idle + 1;
		if (turn % 4 == 0)
			catch_up(plan, &random);
	}
	if (!topic_count())
		fz_notice("there are no programs to splice in the input");
	else if (idle == topic_count())
		fz_notice("stopped after %zu programs, since no new ones came of the input",
		          emitted());
	draft.random = NULL;
	free_pool();
}

/* The strategy's loop: choose a host, make a batch of children, hear how earlier ones fared. */
#include "splice.h"

enum {
	BATCH = 16,            /* children of one host, with one set of operators */
	UNLIKELY_PERCENT = 20, /* of children may have one change that no valid program had, */
	MOST_UNSEEN = 3,       /* in up to this many n-grams */
	RULE_PERCENT = 70,     /* of changes, in a language whose file has rules for them */
	MOST_FAILURES = 2000,  /* duplicates in a row, before a topic counts as used up */
};

static weighted_operators on_tokens, by_rule, on_bytes;
static struct fz_buf applied; /* the names of the operators that made the draft, as JSON */

static const struct mutator *
any_operator(struct draft *draft, const weighted_operators *from)
{
	return from->at[fz_below(draft->random, from->len)];
}

void
note_applied(const char *name)
{
	fz_buf_puts(&applied, applied.len ? ",\"" : "\"");
	fz_buf_puts(&applied, name);
	fz_buf_putc(&applied, '"');
}

/* Takes no more room than it needs, since parents are many. */
#define COPY_ARRAY(to, from)                                                                  \
	do {                                                                                  \
		if ((to).cap < (from).len)                                                    \
			(to).at = fz_resize((to).at, (to).cap = (from).len, sizeof *(to).at); \
		if (((to).len = (from).len))                                                  \
			memcpy((to).at, (from).at, (to).len * sizeof *(to).at);               \
	} while (0)

void
copy_syntax(struct fz_syntax *to, const struct fz_syntax *from)
{
	to->language = from->language;
	COPY_ARRAY(to->tokens, from->tokens);
	COPY_ARRAY(to->statements, from->statements);
}

/* Changes that make the draft look invalid are undone, but for one now and then. */
static void
change_tokens(struct draft *draft)
{
	static struct fz_syntax saved;
	const struct fz_syntax *good = &draft->host->text;
	size_t unseen = draft->host_unseen;
	bool unlikely = chance(draft, UNLIKELY_PERCENT);
	bool by_rules = has_rules(good->language);
	/* Those with rules are strict, and hardly ever accept a third change. */
	size_t most_changes = by_rules ? 2 : MOST_CHANGES;
	size_t changes = 1 + fz_below(draft->random, 1 + fz_below(draft->random, most_changes));

	copy_syntax(&draft->text, good);
	for (int tries = 0; changes && tries < 12; tries++) {
		const struct mutator *one = any_operator(
			draft, by_rules && chance(draft, RULE_PERCENT) ? &by_rule : &on_tokens);
		size_t donor_count = draft->donor_count, needed_count = draft->needed_count;
		size_t most = one->material == BY_RULE ? SIZE_MAX - 1
		                                       : unseen + (unlikely ? MOST_UNSEEN : 0);
		size_t now = one->apply(draft) ? unseen_ngrams(&draft->text, most) : SIZE_MAX;

		if (now > most) {
			draft->donor_count = donor_count;
			draft->needed_count = needed_count;
			copy_syntax(&draft->text, good);
			continue;
		}
		note_applied(one->name);
		unlikely = unlikely && now <= unseen;
		unseen = now;
		if (--changes)
			copy_syntax(&saved, &draft->text);
		good = &saved;
	}
}

void
render(struct draft *draft)
{
	const struct fz_token *first = draft->text.tokens.at, *end = first + draft->text.tokens.len;
	size_t most = 1;

	for (const struct fz_token *token = first; token < end; token++)
		most += token->len + 1 + (token->flags & FZ_NEWLINE ? token->indent : 0);
	fz_buf_cut(&draft->code, 0);

	char *at = fz_buf_room(&draft->code, most), blank = draft->host->tabs ? '\t' : ' ';
	for (const struct fz_token *token = first; token < end; token++) {
		if (token > first && token->flags & FZ_NEWLINE) {
			*at++ = '\n';
			at = (char *)memset(at, blank, token->indent) + token->indent;
		} else if (token > first &&
		           (token->flags & FZ_SPACE ||
		            (token->kind <= FZ_NUMBER && token[-1].kind <= FZ_NUMBER))) {
			*at++ = ' ';
		}
		at = mempcpy(at, token->text, token->len);
	}
	*at++ = '\n';
	fz_buf_cut(&draft->code, at - draft->code.data);
}

static bool
make_child(struct draft *draft)
{
	static struct fz_buf parents;
	const struct parent *host = draft->host;
	const struct fz_buf *original = fz_code(host->program);
	struct fz_buf *code = &draft->code;
	bool is_text = host->text.tokens.len;
	size_t byte_changes = is_text ? chance(draft, 3) : (size_t)1 << fz_below(draft->random, 4);

	draft->donor_count = draft->arena_used = draft->needed_count = 0;
	draft->max_size = FZ_MAX((size_t)plan.max_size, original->len + 256);
	fz_buf_cut(&applied, 0);
	if (is_text) {
		change_tokens(draft);
		render(draft);
	} else {
		fz_buf_cut(code, 0);
		fz_buf_add(code, original->data, original->len);
	}
	bool was_utf8 = is_text && byte_changes && fz_is_utf8(code->data, code->len);
	while (byte_changes--) {
		const struct mutator *one = any_operator(draft, &on_bytes);

		if (one->apply(draft))
			note_applied(one->name);
	}
	if (!applied.len || !code->len || code->len > draft->max_size ||
	    (was_utf8 && !fz_is_utf8(code->data, code->len)))
		return false;

	fz_buf_cut(&parents, 0);
	fz_buf_puts(&parents, fz_id_json(host->id));
	for (size_t i = 0; i < draft->donor_count; i++) {
		fz_buf_putc(&parents, ',');
		fz_buf_puts(&parents, fz_id_json(draft->donors[i]->id));
	}
	struct fz_program *program =
		with_flags(draft, fz_with_code(host->program, code->data, code->len));
	bool is_new = emit(&(struct child){ program, host->lang, host->topic,
	                                    .parents = parents.data, .operators = applied.data });

	fz_program_free(program);
	return is_new;
}

/* False when the topic has nothing new to give. */
static bool
make_batch(struct draft *draft, size_t topic, size_t count)
{
	for (size_t failures = 0; count && failures < MOST_FAILURES;) {
		struct parent *host = choose_host(topic, draft->random);

		if (!(draft->host = host))
			return false;
		choose_operators(&on_tokens, ON_TOKENS, draft->random);
		choose_flags(draft);
		draft->host_unseen = unseen_ngrams(&host->text, SIZE_MAX);
		for (int tries = 0; count && tries < 2 * BATCH; tries++) {
			bool made = make_child(draft);

			count -= made;
			failures = made ? 0 : failures + 1;
			host->children++;
		}
	}
	return !count;
}

static void
catch_up(struct fz_random *random)
{
	for (struct fz_record *record; (record = read_followed()); fz_record_free(record)) {
		learn_from(record);
		/* One kept without coverage was kept by chance, and is no better than the input. */
		if (!is_known_finding(record))
			add_parent(record, fz_json_has(record->json, "run.new_edges"), random);
	}
}

void
make_by_splicing(void)
{
	static struct draft draft;
	struct fz_random random = { plan.seed };
	size_t idle = 0; /* topics in a row that gave nothing */

	draft.random = &random;
	draft.flag_random.state = ~(uint64_t)plan.seed;
	choose_operators(&on_bytes, ON_BYTES, &random);
	choose_operators(&by_rule, BY_RULE, &random);
	for (struct fz_record *record; (record = read_history()); fz_record_free(record))
		add_parent(record, false, &random);
	catch_up(&random);
	for (size_t turn = 0; idle < topic_count() && wants_more(0); turn++) {
		/* Small at first, so that every host gets its turn, and at last, so that every
		 * topic does. */
		size_t share = FZ_MIN(emitted / parent_count(),
		                      ((size_t)plan.total - emitted) / topic_count() / 64);

		idle = make_batch(&draft, turn % topic_count(), FZ_MAX(FZ_MIN(share, BATCH), 1))
		               ? 0
		               : idle + 1;
		if (turn % 4 == 0)
			catch_up(&random);
	}
	if (!topic_count())
		fz_notice("there are no programs to splice in the input");
	else if (idle == topic_count())
		fz_notice("stopped after %zu programs, since no new ones came of the input",
		          emitted);
	draft.random = NULL;
	free_pool();
}

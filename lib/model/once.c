#include "model/once.h"

enum { MOST_WAITING = 2048, MOST_KEPT_BYTES = 256 << 20 };

struct fz_question {
	struct fz_once *once;
	enum state { OPEN, ANSWERED, FAILED, FORGOTTEN } state;
	jv answer; /* or the error; only while it is ANSWERED or FAILED */
	FZ_ARRAY(struct fz_record *) records;
};

void
fz_once_write(const struct fz_once *once, struct fz_record *record, jv string)
{
	fz_set(record, once->field, string);
	fz_set_text(record, once->model_field, fz_model_name(once->model));
	fz_record_succeed(record);
	fz_write(record);
}

static void
deliver(const struct fz_question *question, struct fz_record *record)
{
	if (question->state == ANSWERED) {
		fz_once_write(question->once, record, jv_copy(question->answer));
		return;
	}
	fz_record_fail(record, "%s", jv_string_value(question->answer));
	fz_write(record);
}

struct fz_question *
fz_once_join(struct fz_once *once, const char *key, struct fz_record *record)
{
	while (once->waiting >= MOST_WAITING && fz_model_pending(once->model))
		fz_model_step(once->model, -1);

	size_t *number = fz_map_at(&once->by_key, key, strlen(key));
	bool fresh = !*number || once->questions.at[*number - 1]->state == FORGOTTEN;

	if (fresh) {
		FZ_PUSH(once->questions, FZ_NEW(struct fz_question, .once = once));
		*number = once->questions.len;
	}
	struct fz_question *question = once->questions.at[*number - 1];

	if (question->state == OPEN) {
		fz_reserve(record);
		FZ_PUSH(question->records, record);
		once->waiting++;
	} else {
		deliver(question, record);
	}
	return fresh ? question : NULL;
}

static void
settle(struct fz_question *question, enum state state, jv string)
{
	struct fz_once *once = question->once;

	question->state = state;
	question->answer = string;
	for (size_t i = 0; i < question->records.len; i++)
		deliver(question, question->records.at[i]);
	once->waiting -= question->records.len;
	free(question->records.at);
	once->kept_bytes += jv_string_length_bytes(jv_copy(string));
	if (once->kept_bytes > MOST_KEPT_BYTES) {
		jv_free(string);
		question->state = FORGOTTEN;
	}
}

void
fz_once_answer(struct fz_question *question, jv string)
{
	settle(question, ANSWERED, string);
}

void
fz_once_fail(struct fz_question *question, const char *error)
{
	settle(question, FAILED, fz_pack("%s", error));
}

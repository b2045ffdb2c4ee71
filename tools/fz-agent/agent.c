/* An agent's own state, and its transcript. */
#include "agent.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static void
give_up_transcript(struct agent *agent)
{
	fz_warn_once(plan.transcripts, FZ_TEXT("cannot write a transcript: %m"));
	close(agent->transcript);
	agent->transcript = -1;
}

struct agent *
agent_new(size_t number)
{
	struct agent *agent = FZ_NEW(struct agent, .number = number, .transcript = -1,
	                             .history = jv_array(), .reply = jv_null());

	assign_topic(agent);
	if (plan.transcripts && !fz_records_muted()) {
		char *path =
			fz_format("%s/%" PRId64 "-%zu.ndjson", plan.transcripts, plan.seed, number);

		agent->transcript = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
		if (agent->transcript < 0)
			give_up_transcript(agent);
		free(path);
	}
	return agent;
}

void
agent_note(struct agent *agent, jv message)
{
	const struct fz_buf *line = agent->transcript < 0 ? NULL : fz_dumped(message);

	if (line && !fz_append_line(agent->transcript, line->data, line->len))
		give_up_transcript(agent);
}

void
agent_say(struct agent *agent, const char *role, const char *content)
{
	jv message = fz_pack("{role: %s, content: %s}", role, content);

	agent_note(agent, message);
	jv_free(message);
}

void
agent_end_turn(struct agent *agent)
{
	for (size_t i = 0; i < agent->calls.len; i++) {
		struct call *call = agent->calls.at[i];

		if (call->record)
			FZ_PUSH(agent->made, call->record);
		jv_free(call->id);
		jv_free(call->arguments);
		fz_buf_free(&call->answer);
		free(call);
	}
	agent->calls.len = 0;
	agent->progressed = false;
}

void
agent_free(struct agent *agent)
{
	if (agent->transcript >= 0)
		close(agent->transcript);
	jv_free(agent->history);
	jv_free(agent->reply);
	fz_map_free(&agent->tried);
	fz_map_free(&agent->looked);
	fz_buf_free(&agent->parents);
	free(agent->calls.at);
	free(agent->made.at);
	free(agent->task);
	free(agent);
}

/* A program as a model, from a prompt on stdin to a reply on stdout: a user's, or an agent. */
#include "core/pattern.h"
#include "model/private.h"
#include "process/process.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t groups[4096]; /* of running commands; fixed, because a signal handler reads it */

static void
kill_all(void)
{
	for (size_t i = 0; i < FZ_COUNT(groups); i++)
		if (groups[i])
			kill(-groups[i], SIGKILL);
}

static void
note_group(pid_t old, pid_t now)
{
	size_t at = 0;

	while (groups[at] != old && at + 1 < FZ_COUNT(groups))
		at++;
	groups[at] = now;
	fz_on_end(kill_all);
}

/* Messages are parted by blank lines. Texts to embed come as one JSON string a line. */
static void
add_prompt(struct fz_buf *prompt, jv body)
{
	fz_buf_puts(prompt, fz_json_or(body, "prompt", ""));
	FZ_EACH (part, body, fz_json_has(body, "input") ? "input" : "messages") {
		const char *content = fz_json_string(part.json, "content");

		if (content)
			fz_buf_printf(prompt, "%s%s", part.index ? "\n" : "", content);
		else
			fz_buf_dump(prompt, part.json);
		fz_buf_putc(prompt, '\n');
	}
}

void
fz_command_start(struct fz_command_call *command, const struct fz_model *model, jv body,
                 double timeout)
{
	struct fz_buf prompt = { 0 };
	fz_strings words = { 0 };
	struct fz_launch launch = { .path = "/bin/sh",
		                    .argv = (const char *[]){ "sh", "-c", model->short_name, NULL },
		                    .own_group = true };

	*command = (struct fz_command_call){ .deadline = fz_now() + timeout };
	if (model->provider->read_agent) {
		const char *system = fz_subscription_prompt(&prompt, body);

		command->system = fz_memory_file(system, strlen(system));
		words = fz_subscription_command(model, body, command->system);
		launch.path = NULL;
		launch.argv = (const char **)words.at;
		launch.folder = "/"; /* away from any project's settings */
		launch.err = command->errors = fz_memory_file("", 0);
	} else {
		add_prompt(&prompt, body);
	}
	launch.in = fz_memory_file(prompt.data, prompt.len);
	launch.out = command->output = fz_memory_file("", 0);
	if ((command->pid = fz_launch(&launch)) < 0)
		fz_die("cannot start %s: %m", model->name);
	note_group(0, command->pid);
	command->pidfd = (int)syscall(SYS_pidfd_open, command->pid, 0);
	close(launch.in);
	fz_buf_free(&prompt);
	fz_strings_free(&words);
}

/* An agent that printed no result did not get as far as a call. */
static void
read_agent(const struct fz_model *model, const struct fz_buf *output, int errors, int code,
           struct fz_response *response)
{
	FZ_PATTERN(complaint, "(?im)^(?:error|env):.*");
	jv events = fz_events_in(output), reply = model->provider->read_agent(events);
	struct fz_buf said = { 0 };
	struct fz_match match;

	response->status = jv_is_valid(reply) ? 200 : 501;
	lseek(errors, 0, SEEK_SET);
	if (jv_is_valid(reply))
		fz_buf_dump(&response->body, reply);
	else if (fz_read_fd(&said, errors) && fz_matches(&complaint, fz_buf_span(&said), &match))
		fz_buf_line(&response->body, match.group[0]);
	else
		fz_buf_printf(&response->body, "it gave no result, and exited with status %d",
		              code);
	fz_buf_free(&said);
	jv_free(reply);
	jv_free(events);
}

static jv
vectors_in(const struct fz_buf *output)
{
	struct jv_parser *parser = jv_parser_new(0);
	jv data = jv_array(), vector;

	jv_parser_set_buf(parser, output->data, (int)output->len, false);
	while (jv_is_valid(vector = jv_parser_next(parser)))
		data = jv_array_append(data, fz_pack("{embedding: %v}", vector));
	jv_free(vector);
	jv_parser_free(parser);
	return fz_pack("{data: %v}", data);
}

bool
fz_command_done(struct fz_command_call *command, const struct fz_model *model, jv body,
                struct fz_response *response)
{
	static const char message[] = "{choices: [{message: {role: assistant, content: %v}}]}";
	struct fz_buf output = { 0 };
	siginfo_t ended = { 0 };
	struct stat written;

	waitid(P_PID, command->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
	/* The output is held in memory, so a command that never stops writing has to be stopped. */
	bool too_large =
		fstat(command->output, &written) < 0 || (size_t)written.st_size > FZ_MAX_LINE;

	if (!ended.si_pid && !too_large && fz_now() < command->deadline)
		return false;
	kill(-command->pid, SIGKILL);
	note_group(command->pid, 0);

	int code = fz_wait(command->pid);
	*response = (struct fz_response){ .sent = true, .headers = jv_object() };
	lseek(command->output, 0, SEEK_SET);
	if (!ended.si_pid && !too_large) {
		response->error = "Timeout was reached";
	} else if (too_large || !fz_read_fd(&output, command->output)) {
		response->status = 400;
		fz_buf_puts(&response->body, "the reply is over 64 MiB");
	} else if (model->provider->read_agent) {
		read_agent(model, &output, command->errors, code, response);
	} else if (code) {
		response->status = code == 126 || code == 127 ? 404 : 400;
		fz_buf_printf(&response->body, "the command exited with status %d", code);
	} else {
		jv reply = fz_json_has(body, "input")
		                   ? vectors_in(&output)
		                   : fz_pack(message, fz_json_text(output.data, output.len));

		response->status = 200;
		fz_buf_dump(&response->body, reply);
		jv_free(reply);
	}
	close(command->pidfd);
	close(command->output);
	if (model->provider->read_agent) {
		close(command->errors);
		close(command->system);
	}
	command->pid = 0;
	fz_buf_free(&output);
	return true;
}

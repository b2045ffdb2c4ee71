/* The cmd provider: the user's shell command, from a prompt on stdin to a reply on stdout. */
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
fz_command_start(struct fz_command_call *command, const struct fz_model *model, jv body)
{
	struct fz_buf prompt = { 0 };

	add_prompt(&prompt, body);
	int input = fz_memory_file(prompt.data, prompt.len), output = fz_memory_file("", 0);
	pid_t pid = fz_launch(&(struct fz_launch){
		.path = "/bin/sh",
		.argv = (const char *[]){ "sh", "-c", model->short_name, NULL },
		.in = input,
		.out = output,
		.own_group = true,
	});

	if (pid < 0)
		fz_die("cannot start %s: %m", model->name);
	note_group(0, pid);
	close(input);
	fz_buf_free(&prompt);
	*command = (struct fz_command_call){ pid, (int)syscall(SYS_pidfd_open, pid, 0), output,
		                             fz_now() + model->timeout };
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
fz_command_done(struct fz_command_call *command, jv body, struct fz_response *response)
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
	command->pid = 0;
	fz_buf_free(&output);
	return true;
}

/* Crashes as release 0.1.0 signed them, which must still match today's. */
#include "bug/evidence.h"

#include "crash/crash.h"

#include <signal.h>

bool
fz_has_former_format(const struct fz_record *finding)
{
	return fz_verdict_of(finding) == FZ_CRASH && fz_signature(finding) &&
	       fz_get(finding, "run.stderr") && !fz_json_has(finding->json, "run.signature_format");
}

bool
fz_is_former_duplicate(const struct fz_record *finding)
{
	return fz_has_former_format(finding) && fz_ruling_is(finding, FZ_YES) &&
	       fz_field_is(finding, "dedup.by", "signature") &&
	       !fz_json_has(finding->json, "dedup.known");
}

static int
signal_named(const char *name)
{
	for (int signal = 1; name && !strncmp(name, "SIG", 3) && signal < NSIG; signal++)
		if (sigabbrev_np(signal) && !strcmp(name + 3, sigabbrev_np(signal)))
			return signal;
	return 0;
}

/* From its output. A stack that was traced is stored, but it is a driver's if no signal is. */
static char *
sign_anew(const struct fz_record *finding, size_t *frames)
{
	static struct fz_forms *forms;
	struct fz_log log = {
		.out = fz_span_of(fz_get(finding, "run.stdout")),
		.err = fz_span_of(fz_get(finding, "run.stderr")),
		.code = fz_span_of(fz_get(finding, "code")),
		.exit = (int)FZ_MIN(FZ_MAX(fz_json_number(finding->json, "run.exit", 0), 0), 255),
		.signal = signal_named(fz_get(finding, "run.signal")),
	};
	struct fz_failure failure = { 0 };
	struct fz_buf signature = { 0 };

	forms = forms ? forms : fz_forms(NULL, NULL);
	fz_read_failure(forms, &log, &failure);
	if (log.signal && !failure.frames.len) {
		FZ_EACH (frame, finding->json, "run.frames")
			if (frame.text)
				FZ_PUSH(failure.frames, fz_format("%s", frame.text));
		failure.deliberate = log.signal == SIGABRT;
		fz_trim_frames(forms, &failure);
	}
	failure.overflow |= strstr(fz_signature(finding), "stack overflow") != NULL;
	fz_sign(forms, &failure, log.signal, &signature);
	*frames = failure.frames.len;
	fz_failure_free(&failure);
	return signature.data;
}

char *
fz_current_signature(const struct fz_record *finding)
{
	size_t frames;

	if (!fz_has_former_format(finding))
		return fz_specific_signature(finding) ? fz_format("%s", fz_signature(finding))
		                                      : NULL;
	char *signature = sign_anew(finding, &frames);
	if (frames || fz_names_a_line(signature))
		return signature;
	free(signature);
	return NULL;
}

/* It had no line numbers, and no frames where a check failed in a compiler that printed none. */
char *
fz_former_signature(const struct fz_record *finding)
{
	const char *failure = fz_get(finding, "run.failure"), *signature = fz_signature(finding);
	struct fz_buf former = { 0 };

	if (!failure || !signature || !fz_names_a_line(failure) ||
	    strncmp(signature, failure, strlen(failure)) != 0)
		return NULL;
	fz_add_shape(&former, failure, strlen(failure));
	if (!fz_get(finding, "run.site") || fz_get(finding, "run.signal"))
		fz_buf_puts(&former, signature + strlen(failure));
	return former.data;
}

static struct fz_key
program_key(const struct fz_record *finding, bool original, uint64_t build)
{
	static const char *const parts[][2] = { { "code", "original_code" },
		                                { "code_b64", "original_code_b64" },
		                                { "stdin", "original_stdin" },
		                                { "files", "original_files" } };
	struct fz_buf all = { 0 };

	for (size_t i = 0; i < FZ_COUNT(parts); i++) {
		bool changed = original && fz_json_has(finding->json, parts[i][1]);
		jv part = fz_json(finding->json, parts[i][changed]);

		fz_buf_dump(&all, part);
		jv_free(part);
	}
	struct fz_key key = { .kind = FZ_BY_PROGRAM, .hash = fz_hash128(all.data, all.len) };
	key.hash.low ^= build;
	fz_buf_free(&all);
	return key;
}

static void
add_programs(fz_keys *keys, const struct fz_record *finding, uint64_t build, enum fz_key_use use)
{
	for (int original = 0; original <= 1 && fz_has_program(finding); original++) {
		FZ_PUSH(*keys, program_key(finding, original, build));
		keys->at[keys->len - 1].use = use;
	}
}

static void
add_signature(fz_keys *keys, const char *signature, enum fz_key_use use)
{
	FZ_PUSH(*keys, fz_quote_key(signature, strlen(signature)));
	keys->at[keys->len - 1].use = use;
}

/* In another build the same program may meet another bug, so that is the last resort. */
void
fz_add_former_keys(fz_keys *keys, const struct fz_record *old)
{
	char *signature = fz_current_signature(old);

	if (signature)
		add_signature(keys, signature, FZ_BOTH_WAYS);
	add_programs(keys, old, signature ? fz_site_of(old).build : 0, FZ_OFFERED);
	free(signature);
}

void
fz_seek_former_keys(fz_keys *keys, const struct fz_record *crash)
{
	if (fz_names_a_line(fz_get(crash, "run.failure")))
		add_signature(keys, fz_get(crash, "run.failure"), FZ_SOUGHT);
	add_programs(keys, crash, fz_site_of(crash).build, FZ_SOUGHT);
	add_programs(keys, crash, 0, FZ_SOUGHT);
}

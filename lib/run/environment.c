/* The target's environment: what it needs, and no secret. */
#include "run/target.h"

#include <fnmatch.h>
#include <unistd.h>

static bool
is_key(const char *name)
{
	return !fnmatch("@(@(OPENAI|ANTHROPIC|OPENROUTER|GEMINI|OLLAMA|CODEX|FZ|BUGZILLA)_API_KEY|"
	                "@(GH|GITHUB|GITLAB)?(_ENTERPRISE)_TOKEN)",
	                name, FNM_EXTMATCH);
}

/* Records get published, so they keep only a small number, a switch or a usual kind of option. */
static bool
is_harmless(const char *entry)
{
	FZ_PATTERN(setting, "\\A(?:\\w+=(?:\\d{0,3}|(?i:true|false|on|off|yes|no))\\z|"
	                    "(?:\\w*(?:OPTIONS|OPTS|FLAGS|DEBUG|\\wPATH)|LANG|LC_\\w+|TZ)=)");
	FZ_PATTERN(secret,
	           "(?i)key|token|secret|passw|pwd|(?:pass|pin)=|auth|credential|cookie|://|@");

	return fz_matches(&setting, fz_span_of(entry), NULL) &&
	       !fz_matches(&secret, fz_span_of(entry), NULL);
}

void
fz_add_variable(fz_strings *env, char *entry)
{
	size_t name = strcspn(entry, "=") + 1;

	for (size_t i = 0; i < env->len; i++) {
		if (!strncmp(env->at[i], entry, name)) {
			free(entry);
			return;
		}
	}
	FZ_PUSH(*env, entry);
}

static void
add_given(struct fz_target *target, const char *entry)
{
	char *name = fz_copy(entry, strcspn(entry, "="));
	size_t names = target->env_names.len;

	if (!*name || is_key(name))
		fz_die("--env %s: %s", name, *name ? "keys never go to the target" : "no name");
	if (strchr(entry, '='))
		fz_add_variable(&target->env, fz_format("%s", entry));
	else if (getenv(name))
		fz_add_variable(&target->env, fz_format("%s=%s", name, getenv(name)));
	fz_add_variable(&target->env_names, name);
	if (target->env_names.len > names && is_harmless(entry))
		FZ_PUSH(target->env_shown, fz_format("%s", entry));
}

void
fz_make_environment(struct fz_target *target, const char *target_folder)
{
	static const char *const inherited[] = {
		"PATH",      "LD_LIBRARY_PATH", "PYTHONPATH",  "NODE_PATH",        "GOROOT",
		"JAVA_HOME", "PYENV_VERSION",   "RUSTUP_HOME", "RUSTUP_TOOLCHAIN",
	};
	fz_strings *env = &target->env;
	/* rustup would look in the target's HOME, which is the scratch folder. */
	char *rustup = fz_format("%s/.rustup", fz_getenv("HOME") ? getenv("HOME") : "");

	for (size_t i = target->env_given.len; i-- > 0;)
		add_given(target, target->env_given.at[i]);
	target->own_variables = env->len;
	for (size_t i = 0; i < FZ_COUNT(inherited); i++)
		if (fz_getenv(inherited[i]))
			fz_add_variable(env,
			                fz_format("%s=%s", inherited[i], getenv(inherited[i])));
	if (access(rustup, F_OK) == 0)
		fz_add_variable(env, fz_format("RUSTUP_HOME=%s", rustup));
	if (target_folder)
		fz_add_variable(env, fz_format("FZ_TARGET_DIR=%s", target_folder));
	fz_add_variable(env, fz_format("FZ_CWD=%s", target->sandbox.cwd));
	for (const char *const *entry = fz_default_environment; *entry; entry++)
		fz_add_variable(env, fz_format("%s", *entry));
	free(rustup);
}

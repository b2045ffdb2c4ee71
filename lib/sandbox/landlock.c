/* What a target may read and write. Each run gets a domain of its own, which shields its worker. */
#include "sandbox/sandbox.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/landlock.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than the headers that we build with. */
#define ACCESS_REFER (UINT64_C(1) << 13)    /* version 2 */
#define ACCESS_TRUNCATE (UINT64_C(1) << 14) /* version 3 */
#define SCOPE_SOCKETS_AND_SIGNALS 3         /* version 6 */

#define READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE)
#define DEVICES (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK)

static const char secret_in_system[] =
	"/{dev,etc/{shadow*,gshadow*,security/opasswd,ssh/*_key,ssl/private,krb5.keytab,"
	"apt/auth.conf*,kubernetes,letsencrypt,wireguard,NetworkManager/system-connections},"
	"run/{secrets,credentials,user},var/run/secrets,var/backups/*shadow*}";
static const char secret_in_home[] =
	"{.ssh,.gnupg,.aws,.azure,.oci,.kube,.docker,.config,.netrc,.git-credentials,.gitconfig,"
	".npmrc,.yarnrc*,.pypirc,.pgpass,.my.cnf,.boto,.s3cfg,.vault-token,.terraform*,.password-store,"
	".mozilla,.thunderbird,.pki,.claude*,.codex,.gemini,.ollama/id_*,.env*,.*_history,.*shrc,"
	".*profile,.zshenv,.cargo/credentials*,.gem/credentials,.m2/settings*.xml,"
	".gradle/gradle.properties,.huggingface,.cache/huggingface/*token*,.local/share/keyrings}";
static const char secret_in_project[] = "{.env,.env.*,.envrc,.netrc,.npmrc,.git/config}";

static long
version(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

void
fz_require_landlock(void)
{
	if (version() < 1)
		fz_die("this kernel offers no Landlock (%m), so programs cannot be confined; "
		       "--no-sandbox runs them unconfined");
}

static void
allow(int ruleset, const char *path, uint64_t access)
{
	struct landlock_path_beneath_attr rule = { access, open(path, O_PATH | O_CLOEXEC) };

	if (rule.parent_fd < 0)
		return;
	syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
	close(rule.parent_fd);
}

static void
find_secrets(fz_strings *secrets, const char *folder, const char *pattern)
{
	glob_t found;

	/* From inside, because the folder's name may hold a * or a brace. */
	if (!folder || chdir(folder) < 0 ||
	    glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *path =
			access(found.gl_pathv[i], R_OK) ? NULL : realpath(found.gl_pathv[i], NULL);

		if (path)
			FZ_PUSH(*secrets, path);
	}
	globfree(&found);
}

/* Landlock can only allow, so allow everything beside the way to each secret. */
static void
allow_around(int ruleset, const char *path, const fz_strings *secrets)
{
	size_t len = strlen(path);
	bool above_secret = !len;

	for (size_t i = 0; i < secrets->len; i++) {
		if (!strcmp(secrets->at[i], path))
			return;
		above_secret |= !strncmp(secrets->at[i], path, len) && secrets->at[i][len] == '/';
	}
	if (!above_secret) {
		allow(ruleset, path, READ);
		return;
	}
	DIR *folder = opendir(len ? path : "/");
	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		char *child = fz_format("%s/%s", path, entry->d_name);
		struct stat info;

		/* A link is judged by where it leads. */
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
		    lstat(child, &info) == 0 && (S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
			allow_around(ruleset, child, secrets);
		free(child);
	}
	if (folder) {
		closedir(folder);
		return;
	}
	/* A folder such as /home may be closed to listing, but the way down is known. */
	for (size_t i = 0; i < secrets->len; i++) {
		const char *secret = secrets->at[i];

		if (strncmp(secret, path, len) != 0 || secret[len] != '/')
			continue;
		char *child = fz_copy(secret, len + 1 + strcspn(secret + len + 1, "/"));
		allow_around(ruleset, child, secrets);
		free(child);
	}
}

static void
allow_reading(int ruleset, const struct fz_sandbox *sandbox)
{
	static const char *const devices[] = { "/dev/zero", "/dev/random", "/dev/urandom" };
	const struct passwd *user = getpwuid(geteuid());
	fz_strings secrets = { 0 };

	for (size_t i = 0; i < sandbox->readable.len; i++)
		allow(ruleset, sandbox->readable.at[i], READ);
	allow(ruleset, sandbox->executable, READ);
	for (size_t i = 0; i < sandbox->hidden.len; i++)
		find_secrets(&secrets, sandbox->cwd, sandbox->hidden.at[i]);
	find_secrets(&secrets, sandbox->cwd, secret_in_project);
	find_secrets(&secrets, getenv("HOME"), secret_in_home);
	find_secrets(&secrets, user ? user->pw_dir : NULL, secret_in_home);
	find_secrets(&secrets, "/", secret_in_system);
	allow_around(ruleset, "", &secrets);
	fz_strings_free(&secrets);
	allow(ruleset, "/", LANDLOCK_ACCESS_FS_READ_DIR);
	if (fz_lives_in_shm(sandbox))
		allow(ruleset, "/dev/shm", READ);
	for (size_t i = 0; i < FZ_COUNT(devices); i++)
		allow(ruleset, devices[i], LANDLOCK_ACCESS_FS_READ_FILE);
}

int
fz_make_ruleset(const struct fz_sandbox *sandbox, const char *scratch)
{
	long abi = version();
	uint64_t truncate = abi >= 3 ? ACCESS_TRUNCATE : 0;
	struct {
		uint64_t files, network, scopes;
	} handled = {
		.files = (ACCESS_REFER - 1) | (abi >= 2 ? ACCESS_REFER : 0) | truncate,
		.scopes = abi >= 6 ? SCOPE_SOCKETS_AND_SIGNALS : 0,
	};
	int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

	if (ruleset < 0)
		fz_die("cannot use Landlock: %m; --no-sandbox runs without it");
	allow_reading(ruleset, sandbox);
	allow(ruleset, "/dev/null",
	      LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | truncate);
	allow(ruleset, scratch, handled.files & ~DEVICES);
	return ruleset;
}

bool
fz_apply_ruleset(int ruleset)
{
	return ruleset < 0 || syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

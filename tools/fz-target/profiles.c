/* Finding profiles, and the one that a compiler's name asks for. */
#include "target.h"

#include "core/pattern.h"
#include "profiles/profiles.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

enum { MOST_LINKS = 16, MOST_ANCESTORS = 16 };

static jv ours;

static jv
load_own(const char *path)
{
	jv profile = fz_load_json(path);

	if (jv_get_kind(profile) != JV_KIND_OBJECT)
		fz_die("%s: expected a JSON object; see fz-profile(5)", path);
	jv_object_foreach (profile, key, value) {
		FZ_PATTERN(
			known,
			"\\A(?:(?:names|like|probe):string|(?:ask|target):object|(?:choose|seeds):array)\\z");
		const char *name = jv_string_value(key);

		if (!fz_matches(
			    &known,
			    fz_span_of(FZ_TEXT("%s:%s", name, jv_kind_name(jv_get_kind(value)))),
			    NULL))
			fz_die("%s: \"%s\" is unknown or of the wrong kind; see fz-profile(5)",
			       path, name);
		jv_free(key);
		jv_free(value);
	}
	return profile;
}

jv
load_profiles(void)
{
	const char *folder = fz_lasting(fz_config_path("profiles"));
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, alphasort);
	jv profiles = jv_object();

	for (int i = 0; i < count; free(entries[i++])) {
		const char *name = entries[i]->d_name;
		const char *path = FZ_TEXT("%s/%s/profile.json", folder, name);

		if (*name != '.' && access(path, F_OK) == 0)
			fz_json_set(&profiles, name, load_own(path));
		else if (*name != '.')
			fz_notice("%s/%s: passed over, since it is no folder with a profile.json",
			          folder, name);
	}
	free(entries);
	ours = jv_object();
	FZ_EACH_PROFILE_FILE (path, text) {
		if (strcmp(basename(path), "profile.json") != 0)
			continue;
		const char *name = FZ_TEXT("%.*s", (int)strcspn(path, "/"), path);
		jv profile = jv_parse(text);

		if (!jv_object_has(jv_copy(profiles), jv_string(name)))
			fz_json_set(&profiles, name, jv_copy(profile));
		fz_json_set(&ours, name, profile);
	}
	return profiles;
}

static jv
inheriting(jv profiles, const char *name, int depth)
{
	jv profile = jv_object_get(jv_copy(profiles), jv_string(name));
	const char *like = fz_json_string(profile, "like");

	if (!jv_is_valid(profile))
		fz_die("there is no profile called %s; see fz-target --list", name);
	if (depth > MOST_ANCESTORS)
		fz_die("the profile %s is like itself", name);
	if (!like)
		return profile;
	/* A user's profile may be like the one of ours that it hides. */
	jv parent = inheriting(strcmp(like, name) ? profiles : ours, like, depth + 1);

	return jv_object_merge_recursive(parent, profile);
}

jv
profile_named(jv profiles, const char *name)
{
	return inheriting(profiles, name, 0);
}

void
print_seeds(const char *name)
{
	const char *path = FZ_TEXT("%s/seeds.ndjson", name);
	const char *own = fz_lasting(fz_config_path(FZ_TEXT("profiles/%s", path)));

	if (access(own, F_OK) == 0) {
		FZ_EACH_RECORD (record, own)
			fz_print(record->line.data, record->line.len);
		return;
	}
	FZ_EACH_PROFILE_FILE (builtin, text)
		if (!strcmp(builtin, path))
			fz_print(text, strlen(text));
}

static const char *
profile_called(jv profiles, const char *file)
{
	const char *found = NULL;

	jv_object_foreach (profiles, name, profile) {
		const char *names = fz_json_string(profile, "names");
		/* As in x86_64-linux-gnu-g++-16, python3.13t and php8.2. */
		struct fz_regex *regex = fz_regex(FZ_TEXT(
			"\\A(?:.*-)?(?:\\Q%s\\E|%s)(?:-?\\d[\\w.]*)?(?:-(?:dbg|posix|win32|trunk|snapshot))?\\z",
			jv_string_value(name), names ? names : "(*FAIL)"));

		if (!found && fz_search(regex, file, strlen(file), NULL, NULL))
			found = jv_string_value(name);
		fz_regex_free(regex);
		jv_free(name);
		jv_free(profile);
	}
	return found;
}

/* One link at a time, since c++ may lead to clang++, and that to clang. */
const char *
profile_for(jv profiles, const char *path)
{
	const char *name;
	char link[PATH_MAX];

	for (int links = 0;
	     !(name = profile_called(profiles, basename(path))) && links < MOST_LINKS; links++) {
		int len = (int)readlink(path, link, sizeof link);

		if (len <= 0)
			break;
		path = FZ_TEXT("%.*s%.*s", *link == '/' ? 0 : (int)(basename(path) - path), path,
		               len, link);
	}
	return name;
}

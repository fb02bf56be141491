#include "insight/inputs.h"

#include "base/checkout.h"
#include "base/files.h"
#include "base/path.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

#define SOURCE_SUFFIXES ".cu .cpp .cc .cxx .c"
/* A file's times come from a coarser clock than a job's, and on a network from another host's. */
#define CLOCK_SLACK_S 60.0
enum { DIGEST_DIGITS = 16 };

/* The folder that the paths in a compile's flags start from. The caller frees it. */
static char *top_of(const char *source)
{
    struct checkout checkout;

    checkout_find(&checkout, source);
    char *top = checkout.root ? xstrdup(checkout.root) : path_folder(source);
    checkout_fini(&checkout);
    return top;
}

void inputs_note_folders(json_t *compile, const json_t *job, const char *folder)
{
    AUTO_FREE char *source = json_get_bytes(job, "source"), *cwd = json_get_bytes(job, "cwd");
    AUTO_FREE char *top = top_of(source), *flags = json_get_bytes(compile, "flags");
    AUTO_STRINGS struct strings argv = {0}, known = {0};
    AUTO_TEXT struct text missing = {0};
    struct command command;

    json_to_strings(json_object_get(job, "argv"), &argv);
    strings_add_shell_words(&known, flags);
    command_parse(&command, argv.at, cwd);
    strings_add_all(&command.include_folders, command.system_folders.at);
    VEC_EACH (path, &command.include_folders) {
        AUTO_FREE char *relative = equals(top, *path) ? xstrdup(".") : path_relative(top, *path);
        AUTO_FREE char *flag = xformat("-I%s", relative);
        bool is_in_build_folder = path_holds(cwd, *path) && !path_holds(cwd, source);

        if (is_in_build_folder || !(path_holds(top, *path) || path_holds(folder, *path)) ||
            strings_contain(&known, flag))
            continue;
        text_puts(&missing, missing.length ? " " : "");
        text_add_shell_word(&missing, flag);
    }
    command_fini(&command);
    if (missing.length)
        json_set_string(compile, "include_flags", missing.data);
}

static json_t *included_sources(const struct snapshot *snapshot, const char *source)
{
    json_t *included = json_array();

    VEC_EACH (file, &snapshot->files)
        if (among(path_suffix(file->path), SOURCE_SUFFIXES) && !equals(file->path, source))
            json_array_append_new(included, json_of_string(file->path));
    return included;
}

/* A checkout on Windows has other line ends, and the same digest. */
static void add_digest(struct text *digests, const struct text *content)
{
    AUTO_TEXT struct text plain = {0};

    text_add_replacing(&plain, text_string(content), "\r\n", "\n");
    text_puts(digests, blobs_digest(text_string(&plain), plain.length).hex);
}

void inputs_read(struct snapshot *snapshot, const json_t *compile)
{
    AUTO_FREE char *source = json_get_bytes(compile, "source"), *top = top_of(source);
    AUTO_FREE char *flags = json_get_bytes(compile, "flags"), *folders = json_get_bytes(compile, "include_flags");
    AUTO_STRINGS struct strings argv = {0};
    struct command command;

    strings_add(&argv, "nvcc");
    strings_add_shell_words(&argv, flags);
    strings_add_shell_words(&argv, folders ? folders : "");
    command_parse(&command, argv.at, top);
    strings_add(&command.sources, source);
    snapshot_take(snapshot, &command);
    command_fini(&command);
}

json_t *inputs_scan(const json_t *compile)
{
    AUTO_FREE char *source = json_get_bytes(compile, "source");
    AUTO_TEXT struct text digests = {0};
    struct snapshot snapshot;
    double changed_s = 0;

    inputs_read(&snapshot, compile);
    VEC_EACH (file, &snapshot.files) {
        add_digest(&digests, &file->content);
        changed_s = fmax(changed_s, files_times(file->path).changed_s);
    }
    json_t *scan =
        json_pack("{s:s#,s:f,s:o}", "digest", blobs_digest(text_string(&digests), digests.length).hex,
                  DIGEST_DIGITS, "changed_s", changed_s, "included", included_sources(&snapshot, source));
    snapshot_fini(&snapshot);
    return scan;
}

/* A file that is gone was a temporary one: nothing that remains can include it and still compile. */
static bool differs_from_disk(const struct snapshot_file *file)
{
    AUTO_TEXT struct text now = {0};

    return files_read(file->path, GIB, &now, &(struct error){0}) == 0 &&
           (now.length != file->content.length ||
            memcmp(text_string(&now), text_string(&file->content), now.length) != 0);
}

void inputs_compare_with_snapshot(json_t *compile, const char *snapshots)
{
    AUTO_FREE char *source = json_get_bytes(compile, "source");
    const char *name = json_get_string(compile, "snapshot");
    struct snapshot paths = {0}, contents = {0};
    bool was_touched = false, is_stale = false;
    struct error err;

    if (name)
        snapshot_load_one(&paths, snapshots, name, NULL, &err);
    VEC_EACH (file, &paths.files)
        was_touched |= files_times(file->path).changed_s >
                       json_get_number(compile, "ended_s") - json_get_number(compile, "wall_s") - CLOCK_SLACK_S;
    if (was_touched && snapshot_load(&contents, snapshots, name, &err) == 0)
        VEC_EACH (file, &contents.files)
            is_stale = is_stale || differs_from_disk(file);
    json_object_set_new(compile, "stale", json_boolean(is_stale));
    json_object_set_new(compile, "included", included_sources(&paths, source));
    snapshot_fini(&paths);
    snapshot_fini(&contents);
}

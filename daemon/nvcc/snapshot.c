#include "nvcc/snapshot.h"

#include "base/files.h"
#include "base/json.h"
#include "base/path.h"
#include "base/table.h"
#include "base/units.h"
#include "nvcc/toolkit.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_FILES 8192
#define MOST_BYTES (256 * MIB)

struct collector {
    struct snapshot *snapshot;
    const struct command *command;
    struct table exists; /* by path as written: non-NULL, and the collector itself when the file is there */
    struct table taken;
    int64_t bytes_left;
};

static void take_file(struct collector *collector, const char *path)
{
    struct text content = {0};
    struct error err;

    if (table_get(&collector->taken, path, strlen(path)) || collector->snapshot->files.count >= MOST_FILES)
        return;
    table_set(&collector->taken, path, strlen(path), collector);
    if (files_read(path, collector->bytes_left, &content, &err) < 0) {
        text_fini(&content);
        return;
    }
    collector->bytes_left -= (int64_t)content.length;
    VEC_PUSH(&collector->snapshot->files, (struct snapshot_file){xstrdup(path), content});
}

static bool take_header(struct collector *collector, const char *folder, const char *name)
{
    AUTO_FREE char *written = xformat("%s/%s", folder, name);
    void *known = table_get(&collector->exists, written, strlen(written));

    if (known)
        return known == collector;
    bool exists = files_is_regular(written);
    table_set(&collector->exists, written, strlen(written),
              exists ? (void *)collector : (void *)collector->snapshot);
    if (exists) {
        AUTO_FREE char *path = path_resolve(folder, name);

        /* The system's headers and the toolkit's aren't the user's to edit. */
        if (!starts_with(path, "/usr/include/") && !toolkit_owns_folder(folder))
            take_file(collector, path);
    }
    return exists;
}

/* Conditions are ignored: a header too many costs little. */
static void take_includes(struct collector *collector, const char *folder, const char *text)
{
    for (const char *at = text; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (!starts_with(at, "include"))
            continue;
        at += 7 + strspn(at + 7, " \t");
        if (*at != '"' && *at != '<')
            continue;
        AUTO_FREE char *name = xstrndup(at + 1, strcspn(at + 1, "\">\n"));
        bool found = name[0] == '/' || (*at == '"' && take_header(collector, folder, name));
        VEC_EACH (include_folder, &collector->command->include_folders)
            found = found || take_header(collector, *include_folder, name);
    }
}

static void identify_compiler(struct snapshot *snapshot, const struct command *command)
{
    AUTO_FREE char *program =
        path_find_program(command->words.at[command->compiler_word], getenv("PATH"), command->cwd);
    struct stat status;

    snapshot->compiler = program ? realpath(program, NULL) : NULL;
    if (snapshot->compiler && stat(snapshot->compiler, &status) == 0)
        snapshot->compiler_stamp = xformat("%lld-%lld", (long long)status.st_size, (long long)status.st_mtime);
}

void snapshot_take(struct snapshot *snapshot, const struct command *command)
{
    struct collector collector = {.snapshot = snapshot, .command = command, .bytes_left = MOST_BYTES};

    *snapshot = (struct snapshot){0};
    strings_add_all(&snapshot->words, command->words.at);
    identify_compiler(snapshot, command);
    VEC_EACH (source, &command->sources)
        take_file(&collector, *source);
    VEC_EACH (header, &command->pre_includes)
        take_file(&collector, *header);
    for (size_t i = 0; i < snapshot->files.count; i++) {
        AUTO_FREE char *folder = path_folder(snapshot->files.at[i].path);

        take_includes(&collector, folder, snapshot->files.at[i].content.data);
    }
    table_fini(&collector.exists);
    table_fini(&collector.taken);
}

static char *manifest_text(const struct snapshot *snapshot)
{
    json_t *files = json_array();
    json_auto_t *manifest =
        json_pack("{s:o,s:o,s:s?,s:o}", "argv", json_of_strings(snapshot->words.at), "compiler",
                  json_of_string(snapshot->compiler), "compiler_stamp", snapshot->compiler_stamp, "files", files);

    VEC_EACH (file, &snapshot->files)
        json_array_append_new(files, json_pack("{s:o,s:s}", "path", json_of_string(file->path), "blob",
                                               blobs_digest(file->content.data, file->content.length).hex));
    return json_line(manifest);
}

struct digest snapshot_digest(const struct snapshot *snapshot)
{
    AUTO_FREE char *manifest = manifest_text(snapshot);

    return blobs_digest(manifest, strlen(manifest));
}

int snapshot_save(const struct snapshot *snapshot, const char *folder, struct digest *name, struct error *err)
{
    AUTO_FREE char *manifest = manifest_text(snapshot);

    VEC_EACH (file, &snapshot->files)
        if (blobs_put(folder, file->content.data, file->content.length, name, err) < 0)
            return err->code;
    return blobs_put(folder, manifest, strlen(manifest), name, err);
}

int snapshot_load(struct snapshot *snapshot, const char *folder, const char *name, struct error *err)
{
    AUTO_TEXT struct text text = {0};
    size_t index;
    json_t *entry;

    *snapshot = (struct snapshot){0};
    if (blobs_get(folder, name, &text, err) < 0)
        return err->code;
    json_auto_t *manifest = json_loadb(text.data, text.length, 0, NULL);
    json_to_strings(json_object_get(manifest, "argv"), &snapshot->words);
    snapshot->compiler = json_get_bytes(manifest, "compiler");
    snapshot->compiler_stamp = json_get_bytes(manifest, "compiler_stamp");
    json_array_foreach (json_object_get(manifest, "files"), index, entry) {
        VEC_PUSH(&snapshot->files, (struct snapshot_file){.path = json_get_bytes(entry, "path")});
        if (blobs_get(folder, json_get_string(entry, "blob"), &snapshot->files.at[index].content, err) < 0)
            return err->code;
    }
    return snapshot->words.count ? 0 : error_set(err, -EIO, "the snapshot %s is damaged", name);
}

void snapshot_list_blobs(const char *folder, const char *name, struct table *names)
{
    AUTO_TEXT struct text text = {0};
    struct error err;

    table_set(names, name, strlen(name), names);
    json_auto_t *manifest =
        blobs_get(folder, name, &text, &err) < 0 ? NULL : json_loadb(text.data, text.length, 0, NULL);
    JSON_EACH (entry, json_object_get(manifest, "files")) {
        const char *blob = json_get_string(entry, "blob");

        if (blob)
            table_set(names, blob, strlen(blob), names);
    }
}

const struct snapshot_file *snapshot_find(const struct snapshot *snapshot, const char *path)
{
    VEC_EACH (file, &snapshot->files)
        if (equals(file->path, path))
            return file;
    return NULL;
}

const struct snapshot_file *snapshot_find_twin(const struct snapshot *snapshot, const char *its_source,
                                               const char *source, const char *path)
{
    size_t its_root = strlen(its_source), root = strlen(source);

    while (its_root && root && its_source[its_root - 1] == source[root - 1])
        its_root--, root--;
    AUTO_FREE char *twin =
        strncmp(path, source, root) == 0 ? xformat("%.*s%s", (int)its_root, its_source, path + root) : NULL;
    const struct snapshot_file *file = twin ? snapshot_find(snapshot, twin) : NULL;
    return file ? file : snapshot_find(snapshot, path);
}

void snapshot_fini(struct snapshot *snapshot)
{
    VEC_EACH (file, &snapshot->files) {
        free(file->path);
        text_fini(&file->content);
    }
    free(snapshot->files.at);
    free(snapshot->compiler);
    free(snapshot->compiler_stamp);
    strings_fini(&snapshot->words);
    *snapshot = (struct snapshot){0};
}

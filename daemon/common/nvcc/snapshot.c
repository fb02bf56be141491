#include "nvcc/snapshot.h"

#include "base/json.h"
#include "base/path.h"
#include "base/table.h"
#include "nvcc/headers.h"
#include "nvcc/includes.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static void identify_compiler(struct snapshot *snapshot, const struct command *command)
{
    AUTO_FREE char *program =
        command_library(command)
            ? xstrdup(command_library(command))
            : path_find_program(command->words.at[command->compiler_word], getenv("PATH"), command->cwd);
    struct stat status;

    snapshot->compiler = program ? realpath(program, NULL) : NULL;
    if (snapshot->compiler && stat(snapshot->compiler, &status) == 0)
        snapshot->compiler_stamp = xformat("%lld-%lld", (long long)status.st_size, (long long)status.st_mtime);
}

void snapshot_take(struct snapshot *snapshot, const struct command *command)
{
    snapshot_take_beside(snapshot, command, NULL);
}

void snapshot_take_beside(struct snapshot *snapshot, const struct command *command, struct snapshot *given)
{
    *snapshot = given ? *given : (struct snapshot){0};
    if (given)
        *given = (struct snapshot){0};
    strings_add_all(&snapshot->words, command->words.at);
    identify_compiler(snapshot, command);
    includes_collect(snapshot, command);
}

static json_t *manifest_entry(const struct snapshot_file *file)
{
    json_t *pinned = file->pinned.count ? json_array() : NULL;

    VEC_EACH (include, &file->pinned)
        json_array_append_new(pinned, json_pack("{s:o,s:o}", "spelling", json_of_string(include->spelling), "path",
                                                json_of_string(include->path)));
    return json_pack("{s:o,s:s,s:o*}", "path", json_of_string(file->path), "blob",
                     blobs_digest(file->content.data, file->content.length).hex, "detours", pinned);
}

static char *manifest_text(const struct snapshot *snapshot)
{
    json_t *files = json_array();
    json_auto_t *manifest =
        json_pack("{s:o,s:o,s:s?,s:o}", "argv", json_of_strings(snapshot->words.at), "compiler",
                  json_of_string(snapshot->compiler), "compiler_stamp", snapshot->compiler_stamp, "files", files);

    VEC_EACH (file, &snapshot->files)
        json_array_append_new(files, manifest_entry(file));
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

enum contents { WITH_CONTENTS, WITHOUT_CONTENTS };

/* `only` is the path of the one file that is wanted, or NULL for all. */
static int load(struct snapshot *snapshot, const char *folder, const char *name, const char *only,
                enum contents contents, struct error *err)
{
    AUTO_TEXT struct text text = {0};

    *snapshot = (struct snapshot){0};
    if (blobs_get(folder, name, &text, err) < 0)
        return err->code;
    json_auto_t *manifest = json_loadb(text.data, text.length, 0, NULL);
    json_to_strings(json_object_get(manifest, "argv"), &snapshot->words);
    snapshot->compiler = json_get_bytes(manifest, "compiler");
    snapshot->compiler_stamp = json_get_bytes(manifest, "compiler_stamp");
    JSON_EACH (entry, json_object_get(manifest, "files")) {
        AUTO_FREE char *path = json_get_bytes(entry, "path");

        if (!path || (only && !equals(path, only)))
            continue;
        VEC_PUSH(&snapshot->files, (struct snapshot_file){.path = xstrdup(path)});
        struct snapshot_file *file = &snapshot->files.at[snapshot->files.count - 1];
        JSON_EACH (include, json_object_get(entry, "detours")) /* the key is released */
            VEC_PUSH(&file->pinned,
                     (struct pinned_include){json_get_bytes(include, "spelling"), json_get_bytes(include, "path")});
        if (contents == WITH_CONTENTS && blobs_get(folder, json_get_string(entry, "blob"), &file->content, err) < 0)
            return err->code;
    }
    return snapshot->words.count ? 0 : error_set(err, -EIO, "the snapshot %s is damaged", name);
}

int snapshot_load(struct snapshot *snapshot, const char *folder, const char *name, struct error *err)
{
    return load(snapshot, folder, name, NULL, WITH_CONTENTS, err);
}

int snapshot_load_one(struct snapshot *snapshot, const char *folder, const char *name, const char *path,
                      struct error *err)
{
    return load(snapshot, folder, name, path, path ? WITH_CONTENTS : WITHOUT_CONTENTS, err);
}

void snapshot_move_files(struct snapshot *snapshot, struct snapshot *from)
{
    struct table known = {0};

    VEC_EACH (file, &snapshot->files)
        table_set(&known, file->path, strlen(file->path), file->path);
    VEC_EACH (file, &from->files) {
        if (!table_get(&known, file->path, strlen(file->path))) {
            VEC_PUSH(&snapshot->files, *file);
            *file = (struct snapshot_file){0};
        }
    }
    table_fini(&known);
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

void snapshot_add_copy(struct text *copy, const struct snapshot_file *file, const struct text *content,
                       const char *root, const char *new_root)
{
    struct table paths = {0};
    const char *at = text_string(content), *end = at + content->length;

    VEC_EACH (include, &file->pinned)
        table_set(&paths, include->spelling, strlen(include->spelling), include->path);
    for (const char *mark = at; paths.count && (mark = strchr(mark, '#'));) {
        const char *open = mark + strcspn(mark, "\"<\r\n");
        size_t length = headers_spelling_length(open);
        const char *path = length ? table_get(&paths, open, length) : NULL;

        mark = open + strcspn(open, "\r\n");
        if (path) {
            text_printf(copy, "%.*s\"%s%s\"", (int)(open - at), at, new_root, path_below(root, path));
            at = open + length;
        }
    }
    text_add(copy, at, (size_t)(end - at));
    table_fini(&paths);
}

void snapshot_fini(struct snapshot *snapshot)
{
    VEC_EACH (file, &snapshot->files) {
        VEC_EACH (include, &file->pinned) {
            free(include->spelling);
            free(include->path);
        }
        free(file->pinned.at);
        free(file->path);
        text_fini(&file->content);
    }
    free(snapshot->files.at);
    free(snapshot->compiler);
    free(snapshot->compiler_stamp);
    strings_fini(&snapshot->words);
    *snapshot = (struct snapshot){0};
}

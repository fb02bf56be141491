#include "nvcc/includes.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "nvcc/headers.h"
#include "nvcc/line_marks.h"
#include "nvcc/ptx_origin.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 8192, ON_COMMAND = -1 };
#define MOST_BYTES (256 * MIB)

/* A macro whose value could name a header. */
struct definition {
    char *macro, *spelling;
    int file;
};

struct collector {
    struct snapshot *snapshot;
    struct headers headers;
    struct table taken;     /* paths, by device and inode */
    struct table given;     /* the paths that the snapshot began with */
    struct table includers; /* by macro, the path of a file that includes it */
    VEC(struct definition) definitions;
    int64_t bytes_left;
};

/* Gives its path in the snapshot, or NULL. A file with two names is taken once, as #pragma once requires. */
static const char *take_file(struct collector *collector, const char *path)
{
    struct text content = {0};
    struct stat status;
    struct error err;

    const char *given = table_get(&collector->given, path, strlen(path));
    if (given || stat(path, &status) < 0)
        return given;
    uint64_t identity[] = {status.st_dev, status.st_ino};
    char *taken = table_get(&collector->taken, identity, sizeof(identity));
    if (taken)
        return taken;
    if (collector->snapshot->files.count >= MOST_FILES ||
        files_read(path, collector->bytes_left, &content, &err) < 0) {
        text_fini(&content);
        return NULL;
    }
    taken = xstrdup(path);
    table_set(&collector->taken, identity, sizeof(identity), taken);
    collector->bytes_left -= (int64_t)content.length;
    VEC_PUSH(&collector->snapshot->files, (struct snapshot_file){.path = taken, .content = content});
    return taken;
}

static void take_header(struct collector *collector, const char *beside, const char *spelling, int spelled_in)
{
    bool needs_path;
    const char *found = headers_find(&collector->headers, beside, spelling, &needs_path);
    const char *path = found ? take_file(collector, found) : NULL;

    if (path && (needs_path || !equals(path, found)) && spelled_in != ON_COMMAND)
        VEC_PUSH(&collector->snapshot->files.at[spelled_in].pinned,
                 (struct pinned_include){xstrdup(spelling), xstrdup(path)});
}

static void take_pre_included(struct collector *collector, const struct command *command, const char *list)
{
    AUTO_STRINGS struct strings names = {0};

    command_split_paths(command, list, &names);
    VEC_EACH (name, &names) {
        AUTO_FREE char *spelling = xformat("\"%s\"", *name);

        take_header(collector, command->cwd, spelling, ON_COMMAND);
    }
}

/* "name" or <name>, or NULL. The caller frees it. */
static char *spelling_at(const char *at)
{
    size_t length = headers_spelling_length(at);

    return length ? xstrndup(at, length) : NULL;
}

static size_t name_length(const char *at)
{
    size_t length = 0;

    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

static void note_definition(struct collector *collector, const char *macro, int file)
{
    const char *value = macro + name_length(macro);
    char *spelling = spelling_at(value + strspn(value, " \t="));

    if (spelling)
        VEC_PUSH(&collector->definitions, (struct definition){xstrndup(macro, name_length(macro)), spelling, file});
}

/* Conditions are ignored: a header too many costs little. */
static void scan(struct collector *collector, int file)
{
    char *path = collector->snapshot->files.at[file].path;
    AUTO_FREE char *folder = path_folder(path);

    for (const char *at = collector->snapshot->files.at[file].content.data; (at = strchr(at, '#'));) {
        const char *directive = at + 1 + strspn(at + 1, " \t");
        size_t length = name_length(directive);

        at = directive + length + strspn(directive + length, " \t");
        if (bytes_among(directive, length, "define"))
            note_definition(collector, at, file);
        if (!bytes_among(directive, length, "include"))
            continue;
        AUTO_FREE char *spelling = spelling_at(at);
        if (spelling)
            take_header(collector, folder, spelling, file);
        else
            table_set(&collector->includers, at, name_length(at), path);
    }
}

static void take_named_by_macros(struct collector *collector)
{
    VEC_EACH (definition, &collector->definitions) {
        const char *includer = table_get(&collector->includers, definition->macro, strlen(definition->macro));

        if (includer && definition->spelling) {
            AUTO_FREE char *folder = path_folder(includer);

            take_header(collector, folder, definition->spelling, definition->file);
            free(definition->spelling);
            definition->spelling = NULL;
        }
    }
}

/* Answers quote the Python that PTX was generated from, as it was then. */
static void take_python(struct collector *collector, const struct snapshot_file *ptx, const char *cwd)
{
    struct ptx_origin origin;

    ptx_origin_read(&origin, text_string(&ptx->content), cwd);
    VEC_EACH (path, &origin.files)
        take_file(collector, *path);
    ptx_origin_fini(&origin);
}

/* And likewise what the source that a program generated was made from. */
static void take_origins(struct collector *collector, const char *generated, const char *cwd)
{
    line_mark_list marks = {0};

    line_marks_read(&marks, generated);
    VEC_EACH (mark, &marks) {
        AUTO_FREE char *path = mark->file ? path_resolve(cwd, mark->file) : NULL;

        if (path)
            take_file(collector, path);
    }
    line_marks_fini(&marks);
}

void includes_collect(struct snapshot *snapshot, const struct command *command)
{
    struct collector collector = {.snapshot = snapshot, .bytes_left = MOST_BYTES};

    headers_init(&collector.headers, command);
    VEC_EACH (file, &snapshot->files)
        table_set(&collector.given, file->path, strlen(file->path), file->path);
    VEC_EACH (source, &command->sources)
        take_file(&collector, *source);
    VEC_EACH (argument, &command->arguments) {
        AUTO_FREE char *passed =
            command_is_passed_in(command, argument) ? path_resolve(command->cwd, argument->value) : NULL;

        if (passed)
            take_file(&collector, passed);
        else if (argument->role == ROLE_PRE_INCLUDE)
            take_pre_included(&collector, command, argument->value);
        else if (argument->role == ROLE_DEFINE)
            note_definition(&collector, argument->value, ON_COMMAND);
    }
    for (size_t i = 0; i < snapshot->files.count; i++) {
        scan(&collector, (int)i);
        if (i + 1 == snapshot->files.count)
            take_named_by_macros(&collector);
    }
    if (snapshot->files.count && ends_with(snapshot->files.at->path, ".ptx"))
        take_python(&collector, snapshot->files.at, command->cwd);
    for (size_t i = 0; i < collector.given.count && command->compiler == COMPILER_NVRTC; i++)
        take_origins(&collector, snapshot->files.at[i].content.data, command->cwd);
    VEC_EACH (definition, &collector.definitions) {
        free(definition->macro);
        free(definition->spelling);
    }
    free(collector.definitions.at);
    headers_fini(&collector.headers);
    table_fini(&collector.taken);
    table_fini(&collector.given);
    table_fini(&collector.includers);
}

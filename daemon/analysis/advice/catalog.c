#include "advice/catalog.h"

#include "base/path.h"
#include "nvcc/snapshot.h"
#include "source/libraries.h"
#include "source/program.h"

#include <string.h>

struct catalog_file {
    compile_list readers;
    struct snapshot alone; /* empty until it is wanted */
    struct program program;
};

static struct catalog_file *file_at(const struct catalog *catalog, const char *path)
{
    return table_get(&catalog->by_path, path, strlen(path));
}

static void add_reader(struct catalog *catalog, const char *path, const struct compile *compile)
{
    struct catalog_file *file = file_at(catalog, path);

    if (!file) {
        file = xcalloc(1, sizeof(*file));
        VEC_PUSH(&catalog->files, file);
        if (!libraries_hold(catalog_command(catalog, compile), path))
            strings_add(&catalog->paths, path);
        table_set(&catalog->by_path, path, strlen(path), file);
    }
    VEC_PUSH(&file->readers, compile);
}

static char *identity_of(const struct compile *compile)
{
    return xformat("%s\n%s", compile->job.source ? compile->job.source : "",
                   compile->output ? compile->output : "");
}

static void add_compile(struct catalog *catalog, const struct compile *compile)
{
    struct command *command = &catalog->commands[compile - catalog->build->compiles.at];
    struct snapshot snapshot = {0};
    bool is_good = compile->job.measured.result == RESULT_OK;

    if (compile->job.snapshot &&
        snapshot_load_one(&snapshot, catalog->snapshots, compile->job.snapshot, NULL, &(struct error){0}) == 0)
        command_parse(command, snapshot.words.at, compile->job.cwd);
    else if (ends_with(compile->job.source, ".cu"))
        catalog->unknown = compile;
    if (is_good && command->objects.count)
        VEC_PUSH(&catalog->links, compile);
    is_good &= compile->can_replay && command->sources.count;
    if (is_good)
        VEC_PUSH(&catalog->compiles, compile);
    VEC_EACH (file, &snapshot.files) {
        if (is_good)
            add_reader(catalog, file->path, compile);
        else if (command->sources.count)
            table_set(&catalog->unchecked, file->path, strlen(file->path), (void *)compile);
    }
    snapshot_fini(&snapshot);
}

void catalog_init(struct catalog *catalog, const struct build *build, const char *snapshots)
{
    struct table newest = {0};

    *catalog =
        (struct catalog){build, snapshots, .commands = xcalloc(build->compiles.count, sizeof(struct command))};
    VEC_EACH (compile, &build->compiles) {
        AUTO_FREE char *identity = identity_of(compile);
        const struct compile *known = table_get(&newest, identity, strlen(identity));

        if (!known || known->job.id < compile->job.id)
            table_set(&newest, identity, strlen(identity), compile);
    }
    VEC_EACH (compile, &build->compiles) {
        AUTO_FREE char *identity = identity_of(compile);

        if (table_get(&newest, identity, strlen(identity)) == compile)
            add_compile(catalog, compile);
    }
    table_fini(&newest);
}

void catalog_fini(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->build->compiles.count; i++)
        command_fini(&catalog->commands[i]);
    VEC_EACH (file, &catalog->files) {
        compiles_fini(&(*file)->readers);
        program_fini(&(*file)->program);
        snapshot_fini(&(*file)->alone);
        free(*file);
    }
    free(catalog->files.at);
    free(catalog->commands);
    compiles_fini(&catalog->compiles);
    compiles_fini(&catalog->links);
    table_fini(&catalog->by_path);
    table_fini(&catalog->unchecked);
    strings_fini(&catalog->paths);
}

const struct command *catalog_command(const struct catalog *catalog, const struct compile *compile)
{
    return &catalog->commands[compile - catalog->build->compiles.at];
}

const compile_list *catalog_readers(const struct catalog *catalog, const char *path)
{
    static const compile_list none;
    const struct catalog_file *file = file_at(catalog, path);

    return file ? &file->readers : &none;
}

void catalog_add_readers(const struct catalog *catalog, const struct strings *paths, compile_list *readers)
{
    const struct compile *first = catalog->build->compiles.at;
    AUTO_FREE bool *reads = xcalloc(catalog->build->compiles.count, sizeof(bool));

    VEC_EACH (path, paths)
        VEC_EACH (reader, catalog_readers(catalog, *path))
            reads[*reader - first] = true;
    VEC_EACH (compile, &catalog->compiles)
        if (reads[*compile - first])
            VEC_PUSH(readers, *compile);
}

static const struct compile *unchecked_reader(const struct catalog *catalog, const char *path)
{
    return table_get(&catalog->unchecked, path, strlen(path));
}

char *catalog_why_unchecked(const struct catalog *catalog, const struct strings *paths)
{
    VEC_EACH (path, paths) {
        const struct compile *reader = unchecked_reader(catalog, *path);

        reader = reader || ends_with(*path, ".cu") ? reader : catalog->unknown;
        if (reader)
            return xformat(
                "it can't be tried on %s, whose compile failed or came from a cache; build again without one",
                path_base(reader->job.source));
    }
    return NULL;
}

bool catalog_is_read_once(const struct catalog *catalog, const char *path)
{
    return catalog_readers(catalog, path)->count == 1 && !unchecked_reader(catalog, path) &&
           !(catalog->unknown && equals(catalog->unknown->job.source, path));
}

bool catalog_has_main(struct catalog *catalog, const struct compile *compile)
{
    const struct program *program = catalog_program(catalog, compile->job.source);

    return program && table_get(&program->functions, "main", strlen("main"));
}

char *catalog_destination(const struct catalog *catalog, const struct compile *compile)
{
    const char *output = compile->output ? compile->output : "", *target_end = strstr(output, ".dir/");
    struct text key = {0};

    text_printf(&key, "%.*s\n", target_end ? (int)(target_end - output) : 0,
                output); /* CMake has a folder for each target. */
    VEC_EACH (link, &catalog->links)
        if (strings_contain(&catalog_command(catalog, *link)->objects, output))
            text_printf(&key, " %lld", (long long)(*link)->job.id);
    return text_take(&key);
}

const struct program *catalog_program(struct catalog *catalog, const char *path)
{
    struct catalog_file *file = file_at(catalog, path);

    if (file && !file->alone.words.count &&
        snapshot_load_one(&file->alone, catalog->snapshots, file->readers.at[0]->job.snapshot, path,
                          &(struct error){0}) == 0) {
        program_init(&file->program, &file->alone);
        program_parse(&file->program, NULL);
    }
    return file && file->program.sources.count ? &file->program : NULL;
}

const struct source *catalog_source(struct catalog *catalog, const char *path)
{
    const struct program *program = catalog_program(catalog, path);

    return program ? program->sources.at[0] : NULL;
}

/* A declaration with a name is a function's. */
bool catalog_has_state(struct catalog *catalog, const char *path, const char *words)
{
    const struct program *program = catalog_program(catalog, path);

    for (size_t i = 0; program && i < program->nodes.count; i++) {
        const struct node *node = program->nodes.at[i];
        int end = tokens_find(node->source, node->first, node->last, "= {");

        end = end == NO_TOKEN ? node->last : end;
        if (node->kind == NODE_DECLARATION && !node->parent && node->name == NO_TOKEN &&
            tokens_find(node->source, node->first, end, words) != NO_TOKEN &&
            tokens_find(node->source, node->first, end, "const constexpr extern __shared__") == NO_TOKEN)
            return true;
    }
    return false;
}

static bool is_include(const struct source *source, int line)
{
    const char *at = source->text + source->lines.at[line - 1];

    at += strspn(at, " \t");
    return *at == '#' && starts_with(at + 1 + strspn(at + 1, " \t"), "include");
}

int catalog_first_include(const struct source *source)
{
    for (int line = 1; line <= (int)source->lines.count; line++)
        if (is_include(source, line))
            return line;
    return 0;
}

int catalog_last_include(const struct source *source)
{
    int line = (int)source->lines.count;

    while (line > 0 && !is_include(source, line))
        line--;
    return line;
}

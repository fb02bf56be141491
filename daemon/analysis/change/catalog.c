#include "change/catalog.h"

#include "base/path.h"
#include "source/libraries.h"
#include "source/program.h"

#include <string.h>

struct catalog_file {
    char *path;
    compile_list readers;
    struct snapshot alone; /* empty until it is wanted */
    struct program program;
};

static struct catalog_file *file_at(const struct catalog *catalog, const char *path)
{
    return table_get(&catalog->by_path, path, strlen(path));
}

static void add_reader(struct catalog *catalog, const struct snapshot *snapshot, const struct compile *compile)
{
    path_list own = {0};

    VEC_EACH (read, &snapshot->files) {
        struct catalog_file *file = file_at(catalog, read->path);

        if (!file) {
            file = xcalloc(1, sizeof(*file));
            file->path = xstrdup(read->path);
            VEC_PUSH(&catalog->files, file);
            table_set(&catalog->by_path, read->path, strlen(read->path), file);
        }
        VEC_PUSH(&file->readers, compile);
        if (compile->command.sources.count && !libraries_hold(&compile->command, file->path))
            VEC_PUSH(&own, file->path);
    }
    table_set_index(&catalog->by_compile, &compile, sizeof(compile), (int)catalog->own_files.count);
    VEC_PUSH(&catalog->own_files, own);
}

static char *identity_of(const struct compile *compile)
{
    return xformat("%s\n%s", compile->job.source ? compile->job.source : "",
                   compile->job.output ? compile->job.output : "");
}

/* A link has no sources, so it has no snapshot that would hold its command. */
static void read_link_command(struct catalog *catalog, struct compile *compile)
{
    struct job job;

    catalog->prober->question->read_job(compile->job.id, &job);
    if (job.argv.count)
        job_parse(&job, job.argv.at, &compile->command);
    job_fini(&job);
}

/* A compile without a snapshot is left to be found among the project's files, as any other source is. */
static void add_job(struct catalog *catalog, struct compile *compile)
{
    const char *snapshots = catalog->prober->question->home->snapshots;
    struct snapshot snapshot = {0};
    bool is_good = compile->job.measured.result == RESULT_OK;

    if (compile->job.snapshot &&
        snapshot_load_one(&snapshot, snapshots, compile->job.snapshot, NULL, &(struct error){0}) == 0)
        job_parse(&compile->job, snapshot.words.at, &compile->command);
    else if (is_good && !compile->job.source)
        read_link_command(catalog, compile);
    if (is_good && compile->command.objects.count)
        links_add_command(&catalog->links, &compile->command);
    if (is_good && compile->can_replay && compile->command.sources.count)
        VEC_PUSH(&catalog->compiles, compile);
    if (compile->command.sources.count)
        add_reader(catalog, &snapshot, compile);
    snapshot_fini(&snapshot);
}

/* One command for each source, which compiles that alone. */
static void list_sources(struct catalog *catalog, const struct command *command)
{
    VEC_EACH (source, &command->sources) {
        bool is_alone = command->mode && command->sources.count == 1 && command->outputs.count;
        struct job job = {.is_for_host = command->compiler == COMPILER_HOST,
                          .cwd = xstrdup(command->cwd),
                          .source = xstrdup(*source),
                          .output = xstrdup(is_alone ? command->outputs.at[0] : *source)};

        for (size_t i = 0; i <= command->compiler_word; i++)
            strings_add(&job.argv, command->words.at[i]);
        VEC_EACH (argument, &command->arguments) {
            const char *word = command->words.at[argument->first];

            if (argument->role != ROLE_SOURCE && argument->role != ROLE_OBJECT && !strstr(path_base(word), ".so"))
                command_copy_argument(command, argument, &job.argv);
        }
        strings_add_all(&job.argv, (char *[]){*source, command->mode ? NULL : "-c", NULL});
        measurement_read(&job.measured, NULL);
        VEC_PUSH(&catalog->listed, job);
    }
}

void catalog_list_command(struct catalog *catalog, const json_t *entry)
{
    AUTO_FREE char *cwd = json_get_bytes(entry, "cwd");
    AUTO_STRINGS struct strings argv = {0};
    struct command command;

    json_to_strings(json_object_get(entry, "argv"), &argv);
    if (!cwd || !argv.count)
        return;
    if (links_is_archiver(argv.at[0])) {
        links_add_archiver(&catalog->links, argv.at, cwd);
        return;
    }
    command_parse(&command, argv.at, cwd);
    if (command.compiler != COMPILER_NVCC) {
        command_fini(&command);
        command_parse_for_host(&command, argv.at, cwd);
    }
    list_sources(catalog, &command);
    links_add_command(&catalog->links, &command);
    command_fini(&command);
}

void catalog_init(struct catalog *catalog, struct prober *prober, struct build *build, const struct compile *own)
{
    json_auto_t *host_commands = build->id ? prober->question->host_commands(build->id) : NULL;
    AUTO_FREE char *own_identity = own ? identity_of(own) : NULL;
    struct table newest = {0};

    *catalog = (struct catalog){prober, build, .own = own};
    if (own)
        add_reader(catalog, &own->subject->snapshot, own);
    VEC_EACH (compile, &build->compiles) {
        AUTO_FREE char *identity = identity_of(compile);
        const struct compile *known = table_get(&newest, identity, strlen(identity));

        if (!equals(identity, own_identity) && (!known || known->job.id < compile->job.id))
            table_set(&newest, identity, strlen(identity), compile);
    }
    VEC_EACH (compile, &build->compiles) {
        AUTO_FREE char *identity = identity_of(compile);

        if (table_get(&newest, identity, strlen(identity)) == compile)
            add_job(catalog, compile);
    }
    JSON_EACH (entry, host_commands)
        catalog_list_command(catalog, entry);
    table_fini(&newest);
}

void catalog_fini(struct catalog *catalog)
{
    VEC_EACH (file, &catalog->files) {
        free((*file)->path);
        compiles_fini(&(*file)->readers);
        program_fini(&(*file)->program);
        snapshot_fini(&(*file)->alone);
        free(*file);
    }
    VEC_EACH (other, &catalog->others) {
        compile_fini(*other);
        free(*other);
    }
    VEC_EACH (job, &catalog->listed)
        job_fini(job);
    VEC_EACH (paths, &catalog->own_files)
        free(paths->at);
    free(catalog->own_files.at);
    table_fini(&catalog->by_compile);
    free(catalog->listed.at);
    free(catalog->others.at);
    free(catalog->files.at);
    compiles_fini(&catalog->compiles);
    links_fini(&catalog->links);
    includers_fini(&catalog->includers);
    table_fini(&catalog->by_path);
}

const struct compile *catalog_add_other(struct catalog *catalog, struct job job, enum command_origin origin)
{
    struct compile *compile = xcalloc(1, sizeof(*compile));
    struct snapshot snapshot;

    *compile = (struct compile){job, .origin = origin};
    VEC_PUSH(&catalog->others, compile);
    job_parse(&job, job.argv.at, &compile->command);
    subject_load_snapshot(catalog->prober->question, &job, &snapshot, &(struct error){0});
    add_reader(catalog, &snapshot, compile);
    snapshot_fini(&snapshot);
    return compile;
}

const struct compile *catalog_adopt_listed(struct catalog *catalog, const char *source)
{
    const struct compile *last = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < catalog->listed.count; i++) {
        if (equals(catalog->listed.at[i].source, source))
            last = catalog_add_other(catalog, catalog->listed.at[i], ORIGIN_LISTED);
        else
            catalog->listed.at[kept++] = catalog->listed.at[i];
    }
    catalog->listed.count = kept;
    return last;
}

const compile_list *catalog_readers(const struct catalog *catalog, const char *path)
{
    static const compile_list none;
    const struct catalog_file *file = file_at(catalog, path);

    return file ? &file->readers : &none;
}

const path_list *catalog_files_of(const struct catalog *catalog, const struct compile *compile)
{
    return &catalog->own_files.at[table_get_index(&catalog->by_compile, &compile, sizeof(compile))];
}

bool catalog_compiles_source(const struct catalog *catalog, const char *path)
{
    VEC_EACH (reader, catalog_readers(catalog, path))
        if (strings_contain(&(*reader)->command.sources, path))
            return true;
    return false;
}

void catalog_list_products(const struct catalog *catalog, const struct compile *compile, struct strings *products)
{
    AUTO_FREE char *object = link_name_file("/", compile->job.output ? compile->job.output : "");

    VEC_EACH (link, &catalog->links)
        if (strings_contain(&link->inputs, object))
            strings_add(products, link->output);
}

/* With the launcher alone, no link of CMake's is seen, but each of its targets has a folder for its objects. */
char *catalog_destination(const struct catalog *catalog, const struct compile *compile)
{
    const char *object = compile->job.output ? compile->job.output : "";
    const char *target_end = strstr(object, "/CMakeFiles/") ? strstr(object, ".dir/") : NULL;
    AUTO_STRINGS struct strings products = {0};
    struct text key = {0};

    if (target_end)
        text_add(&key, object, (size_t)(target_end - object));
    catalog_list_products(catalog, compile, &products);
    VEC_EACH (product, &products)
        text_printf(&key, "\n%s", *product);
    return key.data;
}

const struct program *catalog_program(struct catalog *catalog, const char *path)
{
    struct catalog_file *file = file_at(catalog, path);
    const char *snapshot = file ? file->readers.at[0]->job.snapshot : NULL;

    if (snapshot && !file->alone.words.count &&
        snapshot_load_one(&file->alone, catalog->prober->question->home->snapshots, snapshot, path,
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

bool catalog_has_text(struct catalog *catalog, const struct compile *compile, const char *text,
                      const struct source *except)
{
    VEC_EACH (path, catalog_files_of(catalog, compile)) {
        const struct source *source = catalog_source(catalog, *path);

        if (source && source != except && strstr(source->text, text))
            return true;
    }
    return false;
}

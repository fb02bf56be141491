#include "probe/relink.h"

static void add_compile_options(const struct command *compile, struct strings *words)
{
    VEC_EACH (folder, &compile->include_folders)
        strings_add_owned(words, xformat("-I%s", *folder));
    VEC_EACH (argument, &compile->arguments) {
        const char *word = compile->words.at[argument->first];

        if (argument->role == ROLE_DEFINE ||
            (argument->role == ROLE_OTHER && !argument->name && word[0] == '-' && !strings_contain(words, word)) ||
            (among(argument->name, "-use_fast_math -isystem -std") &&
             !strings_contain(words, compile->words.at[argument->first + argument->count - 1])))
            command_copy_argument(compile, argument, words);
    }
}

/* Adds the object's source and options to `words`, and its files to the link's snapshot. */
static bool add_source_of(const char *object, struct snapshot *link, struct strings *words,
                          const struct question *question)
{
    job_list jobs = {0};
    struct snapshot sources = {0};
    struct command compile = {0};
    struct error err;

    question->producer_of(object, &jobs);
    if (jobs.count && jobs.at->snapshot &&
        snapshot_load(&sources, question->home->snapshots, jobs.at->snapshot, &err) == 0)
        command_parse(&compile, sources.words.at, jobs.at->cwd);
    job_free_list(&jobs);
    bool usable =
        compile.compiler == COMPILER_NVCC && compile.sources.count == 1 && ends_with(compile.sources.at[0], ".cu");
    if (usable) {
        strings_add(words, compile.sources.at[0]);
        add_compile_options(&compile, words);
        snapshot_move_files(link, &sources);
    }
    command_fini(&compile);
    snapshot_fini(&sources);
    return usable;
}

bool relink_from_sources(struct snapshot *link, const char *cwd, const struct question *question)
{
    struct strings words = {0};
    struct command command;
    bool replaced = false;

    command_parse(&command, link->words.at, cwd);
    for (size_t i = 0; i <= command.compiler_word && i < command.words.count; i++)
        strings_add(&words, command.words.at[i]);
    VEC_EACH (argument, &command.arguments)
        if (argument->role != ROLE_OBJECT)
            command_copy_argument(&command, argument, &words);
    VEC_EACH (object, &command.objects) {
        if (command.compiler == COMPILER_NVCC && !command.sources.count &&
            add_source_of(*object, link, &words, question))
            replaced = true;
        else
            strings_add(&words, *object);
    }
    if (replaced) {
        strings_add(&words, "-rdc=true");
        strings_fini(&link->words);
        link->words = words;
    } else {
        strings_fini(&words);
    }
    command_fini(&command);
    return replaced;
}

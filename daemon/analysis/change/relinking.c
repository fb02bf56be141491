#include "change/relinking.h"

#include "base/path.h"

#include <string.h>

enum { MOST_ERROR_BYTES = 200 };

struct relinking {
    struct catalog *catalog;
    const struct change *change;
    const char *folder;
    struct table replacements;
    struct strings outputs; /* those of the links, which the table borrows */
    bool *is_done;          /* by link */
    size_t runs;
};

static void replace(struct relinking *relinking, const struct compile *compile, char *replacement)
{
    AUTO_FREE char *old = compile->job.output ? link_name_file("/", compile->job.output) : NULL;

    if (old && replacement)
        table_set(&relinking->replacements, old, strlen(old), replacement);
}

static bool is_reached(const struct relinking *relinking, const struct link *link)
{
    VEC_EACH (input, &link->inputs)
        if (table_get(&relinking->replacements, *input, strlen(*input)))
            return true;
    return false;
}

/* The linker's first complaint, from its cause on. The caller frees it. */
static char *describe_failure(const struct link *link, const struct measurement *measured)
{
    static const char *const causes[] = {"undefined reference",
                                         "multiple definition",
                                         "Undefined reference",
                                         "Multiple definition",
                                         "undefined symbol",
                                         "duplicate symbol",
                                         ""};
    const char *cause = NULL;

    if (measured->result != RESULT_FAILED)
        return xformat("the link of %s didn't finish", path_base(link->output));
    for (size_t i = 0; !cause; i++)
        cause = strstr(measured->messages, causes[i]);
    size_t length = strcspn(cause, "\n");
    return xformat("%s then doesn't link: %.*s", path_base(link->output),
                   length < MOST_ERROR_BYTES ? (int)length : MOST_ERROR_BYTES, cause);
}

/* Needs replay_fini. */
static const struct measurement *run(struct relinking *relinking, const struct link *link,
                                     const struct table *replacements, struct replay *replay)
{
    struct prober *prober = relinking->catalog->prober;
    AUTO_FREE char *folder = xformat("%s/link%zu", relinking->folder, relinking->runs++);
    struct limits limits = {.memory_bytes = subject_usual_memory_cap(prober->question)};

    link_replay(link, replacements, folder, replay);
    return &prober_wait(prober, prober_run(prober, replay, limits))->measured;
}

static const char *find_missing(const struct strings *wanted, const struct strings *found)
{
    VEC_EACH (name, wanted)
        if (!strings_contain(found, *name))
            return *name;
    return NULL;
}

/*
 * A member that comes out of a library brings its initialisers, and may override a weak symbol, so the same ones
 * must. The caller frees the clause.
 */
static char *compare_members(const struct relinking *relinking, const struct link *link,
                             const struct measurement *before, const struct measurement *after)
{
    AUTO_STRINGS struct strings old = {0}, new = {0};

    link_list_members(link, before->messages, &old);
    link_list_members(link, after->messages, &new);
    VEC_EACH (unity, &relinking->change->unities)
        VEC_EACH (member, &unity->members)
            if (strings_contain(&new, path_base(unity->members.at[0]->job.output)))
                strings_add(&new, path_base((*member)->job.output));
    if (find_missing(&new, &old))
        return xformat("%s then takes %s from a library too", path_base(link->output), find_missing(&new, &old));
    return find_missing(&old, &new) ? xformat("%s then no longer takes %s from its library",
                                              path_base(link->output), find_missing(&old, &new))
                                    : NULL;
}

/* First the links that make its inputs. */
static char *try_link(struct relinking *relinking, size_t index, size_t *passed)
{
    const link_list *links = &relinking->catalog->links;
    const struct link *link = &links->at[index];
    struct replay changed, unchanged = {0};
    char *doubt = NULL;

    relinking->is_done[index] = true;
    for (size_t i = 0; i < links->count && !doubt; i++)
        if (!relinking->is_done[i] && strings_contain(&link->inputs, links->at[i].output))
            doubt = try_link(relinking, i, passed);
    if (doubt || !is_reached(relinking, link))
        return doubt;
    const struct measurement *after = run(relinking, link, &relinking->replacements, &changed);
    bool needs_before = after->result == RESULT_FAILED || (after->result == RESULT_OK && link_reads_archive(link));
    const struct measurement *before = needs_before ? run(relinking, link, &(struct table){0}, &unchanged) : NULL;
    if (after->result != RESULT_OK && !(before && before->result == RESULT_FAILED))
        doubt = describe_failure(link, after);
    else if (before && before->result == RESULT_OK)
        doubt = compare_members(relinking, link, before, after);
    if (after->result == RESULT_OK) {
        strings_add(&relinking->outputs, changed.output);
        table_set(&relinking->replacements, link->output, strlen(link->output),
                  relinking->outputs.at[relinking->outputs.count - 1]);
        *passed += !doubt;
    }
    replay_fini(&changed);
    replay_fini(&unchanged);
    return doubt;
}

char *relinking_try(struct catalog *catalog, const struct change *change, const recompile_list *recompiles,
                    const char *folder, size_t *passed)
{
    AUTO_FREE bool *is_done = xcalloc(catalog->links.count + 1, sizeof(bool));
    struct relinking relinking = {catalog, change, folder, .is_done = is_done};
    char *doubt = NULL;

    VEC_EACH (unity, &change->unities)
        VEC_EACH (member, &unity->members)
            replace(&relinking, *member, "");
    VEC_EACH (recompile, recompiles)
        replace(&relinking, recompile->compile, recompile->object);
    catalog->prober->activity = "linking";
    for (size_t i = 0; i < catalog->links.count && !doubt; i++)
        if (!is_done[i])
            doubt = try_link(&relinking, i, passed);
    prober_forget(catalog->prober, NULL);
    table_fini(&relinking.replacements);
    strings_fini(&relinking.outputs);
    return doubt;
}

#include "change/handover.h"

#include "base/path.h"
#include "change/recompile.h"
#include "compare/object.h"

#include <string.h>

/* Both are compared unoptimised, so their own levels are read from the commands. */
static char host_level(const struct command *command)
{
    char level = '0';

    VEC_EACH (argument, &command->arguments) {
        const char *first = command->words.at[argument->first];
        bool is_for_host = starts_with(first, "-O") || starts_with(first, "-Xcompiler") ||
                           starts_with(first, "--compiler-options");

        for (size_t i = 0; is_for_host && i < argument->count; i++)
            for (const char *at = command->words.at[argument->first + i]; (at = strstr(at, "-O")); at++)
                level = at[2];
    }
    return level;
}

static char *compare_objects(const char *name, const struct probe *proven, const struct probe *handed)
{
    struct pieces before = {0}, after = {0};
    struct differences found = {0};
    struct error err;
    char *doubt = NULL;

    if (!probe_compiled(proven) || !probe_compiled(handed))
        doubt = xformat("%s couldn't be compiled again for a comparison", name);
    else if (object_read(&before, &proven->output, &err) < 0 || object_read(&after, &handed->output, &err) < 0)
        doubt = xformat("%s can't be compared: %s", name, err.message);
    else
        compare_programs(&before, &after, &(line_move_list){0}, KERNELS_BY_HOST, &found);
    if (found.first)
        doubt = xformat("in %s, with the build's options for C++, %s", name, found.first);
    differences_fini(&found);
    pieces_fini(&before);
    pieces_fini(&after);
    return doubt;
}

static char *compare_opened(const struct opened *proven, const struct opened *handed, const struct change *change,
                            double *cpu_s)
{
    const char *name = path_base(proven->compile->job.source);

    if (!proven->subject || !handed->subject)
        return xformat("%s can't be compiled again: %s", name,
                       (proven->subject ? handed : proven)->trouble.message);
    if (host_level(proven->subject->command) != host_level(handed->subject->command))
        return xformat("the build optimises %s at another level as C++", name);
    struct prober *prober = proven->subject->prober;
    struct probe *before =
                     recompile_ask_changed(proven, change, FORM_COMPARABLE, recompile_cpu_cap_s(proven->before)),
                 *after = recompile_ask_original(handed->subject, handed->before, FORM_COMPARABLE),
                 *timed = recompile_ask_original(handed->subject, handed->before, FORM_USUAL);
    *cpu_s += prober_wait(prober, timed)->measured.cpu_s;
    return compare_objects(name, prober_wait(prober, before), prober_wait(prober, after));
}

char *handover_doubt(struct catalog *catalog, struct job proven, struct change *change, double *cpu_s)
{
    const struct compile *handed = catalog_adopt_listed(catalog, proven.source);

    free(proven.snapshot);
    proven.snapshot = NULL; /* so that both read the files as they are now */
    const struct compile *compile = catalog_add_other(catalog, proven, ORIGIN_LISTED);
    if (!handed)
        return xformat("the build didn't then give %s to the host compiler", path_base(compile->job.source));
    VEC_PUSH(&change->flagged, compile);
    struct opened *before = opened_new(catalog->prober, compile), *after = opened_new(catalog->prober, handed);
    char *doubt = compare_opened(before, after, change, cpu_s);
    opened_free(before);
    opened_free(after);
    return doubt;
}

#include "advice/splitting.h"

#include "advice/outlook.h"
#include "base/path.h"
#include "search/remedies/remedies.h"

#include <math.h>

/* By how much the build ends sooner with these parts, which it takes, in the compile's place. */
static double wall_saving_s(const struct advisor *advisor, const struct compile *compile, length_list parts)
{
    VEC_EACH (other, &advisor->build->compiles)
        if (other != compile)
            VEC_PUSH(&parts, compile_cpu_s(other));
    double before_s = outlook_of(advisor->build, NULL, advisor->cores).wall_s,
           saving_s = before_s - outlook_wall_s(&parts, advisor->cores);
    free(parts.at);
    return saving_s >= LEAST_SPLIT_SHARE * before_s ? saving_s : 0;
}

/* Takes the remedy's change. */
static void offer(struct advisor *advisor, const struct compile *compile, struct remedy *split)
{
    struct advice advice = advice_new("split", RISK_SAME_CODE, EFFORT_REGROUPING);
    const char *name = path_base(compile->job.source);
    struct saving saving = {.compile = compile};
    double all_s = 0, longest_s = 0, peak_bytes = 0;
    length_list parts = {0};

    VEC_EACH (file, &split->files) {
        all_s += file->cpu_s;
        longest_s = fmax(longest_s, file->cpu_s);
        peak_bytes = fmax(peak_bytes, file->peak_bytes);
        if (!equals(file->path, compile->job.source))
            strings_add(&advice.new_sources, file->path);
    }
    /* The machine's load may have changed since the build, so no part counts for more than its own headers add. */
    double total_s =
        fmin(all_s, compile_cpu_s(compile) + (double)(split->files.count - 1) * compile_front_s(compile));
    VEC_EACH (file, &split->files)
        VEC_PUSH(&parts, file->cpu_s * total_s / all_s);
    saving.phase_s[PHASE_REST] = fmin(0, compile_cpu_s(compile) - total_s);
    saving.peak_bytes = compile->job.measured.peak_bytes - peak_bytes;
    VEC_PUSH(&advice.savings, saving);
    advice.saves_wall_s = wall_saving_s(advisor, compile, parts);
    advice.change = split->fix.change;
    split->fix.change = (struct change){0};
    advice.tried = 1;
    advice.is_measured = true;
    advice.summary = xformat("Split %s into %zu files", name, split->files.count);
    advice_say(&advice,
               "The build waits for the many kernels of %s. Side by side, the longest of its parts takes %s. %s",
               name, units_duration(longest_s).text, split->gives_up);
    advice_add_place(&advice, advisor_place_of(advisor, compile));
    advisor_offer(advisor, &advice);
}

void splitting_try(struct advisor *advisor, const struct compile *compile, struct search *search)
{
    length_list halves = {0};

    VEC_PUSH(&halves, compile_cpu_s(compile) / 2);
    VEC_PUSH(&halves, compile_cpu_s(compile) / 2);
    if (wall_saving_s(advisor, compile, halves) <= 0 && !advisor->is_about_memory)
        return;
    search->cores = advisor->is_about_memory ? 0 : advisor->cores;
    remedies_try_split(search);
    VEC_EACH (cause, &search->causes)
        VEC_EACH (remedy, &cause->remedies)
            if (remedy->kind == REMEDY_SPLIT && change_is_proven(&remedy->fix.change))
                offer(advisor, compile, remedy);
}

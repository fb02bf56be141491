/*
 * A second of a stage can be saved once. Advice of one kind is about different things, so it adds up. Advice of
 * another kind takes its share of what the earlier ones have left.
 */
#include "advice/overlap.h"

#include <math.h>

typedef double phases[PHASE_COUNT];

/* By compile: the seconds that the chosen advice of one kind saves. The caller frees them. */
static phases *taken_by(const char *kind, const struct build *build, const struct advice *chosen, size_t count)
{
    phases *taken_s = xcalloc(build->compiles.count, sizeof(phases));

    for (const struct advice *advice = chosen; advice < chosen + count; advice++)
        for (size_t k = 0; equals(advice->kind, kind) && k < advice->savings.count; k++)
            for (int i = 0; i < PHASE_COUNT; i++)
                taken_s[advice->savings.at[k].compile - build->compiles.at][i] +=
                    fmax(0, advice->savings.at[k].phase_s[i]);
    return taken_s;
}

static double saving_after(const struct build *build, const struct advice *chosen, size_t count,
                           const struct advice *advice)
{
    AUTO_FREE phases *left_s = taken_by(advice->kind, build, chosen, count);
    AUTO_STRINGS struct strings counted = {0};
    double saves_s = 0;

    /* First what its own kind leaves it, and then a share of that for each other kind. */
    VEC_EACH (saving, &advice->savings) {
        double *own_s = left_s[saving->compile - build->compiles.at];

        for (int i = 0; i < PHASE_COUNT; i++)
            own_s[i] = fmin(saving->phase_s[i], fmax(0, saving->compile->phase_s[i] - own_s[i]));
    }
    strings_add(&counted, advice->kind);
    for (const struct advice *earlier = chosen; earlier < chosen + count; earlier++) {
        if (strings_contain(&counted, earlier->kind))
            continue;
        strings_add(&counted, earlier->kind);
        AUTO_FREE phases *taken_s = taken_by(earlier->kind, build, chosen, count);
        for (size_t k = 0; k < build->compiles.count; k++)
            for (int i = 0; i < PHASE_COUNT; i++)
                left_s[k][i] *=
                    taken_s[k][i] > 0 ? fmax(0, 1 - taken_s[k][i] / build->compiles.at[k].phase_s[i]) : 1;
    }
    VEC_EACH (saving, &advice->savings)
        for (int i = 0; i < PHASE_COUNT; i++)
            saves_s += left_s[saving->compile - build->compiles.at][i];
    return fmax(0, fmin(saves_s, advice_alone_s(advice)));
}

/* What was measured, is proven or the user's own to write, and gives nothing up comes first. */
static struct standing standing_of(const struct advice *advice)
{
    int tier = advice->risk == RISK_TRADE ? 3
               : !advice->savings.count   ? 2
                                          : !advice->is_measured || advice_is_suggestion(advice);

    return (struct standing){tier, advice->risk, advice->effort, .saving = advice->saves_s};
}

static int by_saving(const void *first, const void *second)
{
    const struct advice *a = first, *b = second;

    return (a->saves_s < b->saves_s) - (a->saves_s > b->saves_s);
}

void overlap_rank(advice_list *list, const struct build *build)
{
    AUTO_FREE struct standing *standings = xcalloc(list->count + 1, sizeof(*standings));

    for (size_t ranked = 0; ranked < list->count; ranked++) {
        struct advice *rest = list->at + ranked;
        size_t count = list->count - ranked;

        for (size_t i = 0; i < count; i++)
            rest[i].saves_s = saving_after(build, list->at, ranked, &rest[i]);
        qsort(rest, count, sizeof(*rest), by_saving);
        for (size_t i = 0; i < count; i++)
            standings[i] = standing_of(&rest[i]);
        struct advice *first = &rest[ranking_first(standings, count)], displaced = *rest;
        *rest = *first;
        *first = displaced;
    }
}

#include "search/bisect.h"

enum { MOST_CUTS = 16 };

struct bisection {
    struct trial *trial;
    const site_list *ranked;
    site_list needed;
    double threshold;
    struct probe *cure;
};

static struct probe *try_prefix(struct bisection *bisection, size_t length)
{
    site_list set = {0};

    for (size_t i = 0; i < length; i++)
        VEC_PUSH(&set, bisection->ranked->at[i]);
    VEC_EACH (site, &bisection->needed)
        VEC_PUSH(&set, *site);
    struct probe *probe = trial_try(bisection->trial, set.at, set.count, bisection->threshold);
    free(set.at);
    return probe;
}

/* The shortest prefix that cures along with the needed sites. Those below `low` don't, and `high` does. */
static size_t shortest_prefix(struct bisection *bisection, size_t low, size_t high)
{
    int planned = bisection->trial->search->subject.prober->slot_count;
    size_t slots = planned < MOST_CUTS ? (size_t)planned : MOST_CUTS;

    for (bool first_round = true; low < high && !bisection->trial->waiting; first_round = false) {
        size_t count = high - low < slots ? high - low : slots, cuts[MOST_CUTS] = {0};
        struct probe *probes[MOST_CUTS];

        /* The ranking is usually right, so the first round looks near the front. */
        for (size_t i = 0; i < count; i++) {
            size_t even = low + (high - low) * (i + 1) / (count + 1), near_front = low + ((size_t)1 << i) - 1;

            cuts[i] = first_round && count > 1 && near_front < even ? near_front : even;
            probes[i] = try_prefix(bisection, cuts[i]);
        }
        int cured = trial_first_cure(bisection->trial, probes, count, bisection->threshold);
        if (cured >= 0) {
            high = cuts[cured];
            bisection->cure = probes[cured];
        }
        if (cured != 0)
            low = cuts[cured < 0 ? count - 1 : (size_t)cured - 1] + 1;
    }
    return high;
}

bool bisect_minimise(struct trial *trial, site_list *sites, struct probe **cure)
{
    struct bisection bisection = {trial, sites, {0}, search_near(trial->search, trial_cost(trial, *cure)), *cure};
    size_t length = shortest_prefix(&bisection, 1, sites->count);

    /* The last site of the shortest prefix is needed; the search goes on among those before it. */
    while (length > 0 && bisection.needed.count < MOST_PLACES) {
        VEC_PUSH(&bisection.needed, sites->at[length - 1]);
        length = shortest_prefix(&bisection, 0, length - 1);
    }
    bool minimal = length == 0 && !trial->waiting && !trial->search->subject.prober->halted;
    if (minimal) {
        for (sites->count = 0; bisection.needed.count > 0;)
            sites->at[sites->count++] = bisection.needed.at[--bisection.needed.count];
        *cure = bisection.cure;
    }
    free(bisection.needed.at);
    return minimal;
}

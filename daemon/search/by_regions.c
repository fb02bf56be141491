/* Statement bisection that keeps inputs unknown and outputs alive, so that it can't blame a kernel's last store. */
#include "search/bisect.h"
#include "search/regions.h"
#include "search/strategies.h"
#include "source/program.h"

#include <math.h>

enum { MOST_SINGLES = 4, MOST_INNER = 8, FEW_LINES = 25 };

#define LEAST_SHARE 0.1
#define WINDOW_SHARE 0.6

static bool is_about_cost(const struct search *search)
{
    return search->symptom.metric != METRIC_ERROR && search->symptom.metric != METRIC_NONE;
}

/* A call that only leads to the cost ranks below its callee, and a short leaf below the long run that calls it. */
static void rate(const struct search *search, struct site *region)
{
    double weight = 0, own = 0;

    for (const struct node *node = region->node; node != region->last_node->next; node = node->next) {
        weight += node->weight;
        own += node->own_weight;
    }
    region->share = fmin(1, weight / search->total_weight);
    region->preference = regions_is_generated(region) ? 2 : weight > 0 ? 0.1 + own / weight : 0.1;
    if (own < 0.01 * weight && !regions_is_generated(region))
        region->share = 0; /* It only passes the call on. */
}

static void find_regions(struct search *search, bool only_long, site_list *regions)
{
    const struct program *program = &search->subject.program;
    bool needs_weight = is_about_cost(search) || search->symptom.failure.kind == FAILURE_OLIMIT;

    VEC_EACH (entry, &program->nodes) {
        const struct node *function = *entry;
        struct site region;

        if (function->kind != NODE_FUNCTION ||
            !(function->weight > 0 || (!needs_weight && program_is_device_code(program, function))) ||
            !(needs_weight ? regions_heaviest : regions_whole)(function, &region))
            continue;
        rate(search, &region);
        if (!needs_weight) { /* Any one statement may be the cause, and a callee comes before its callers. */
            region.share = 1 / (2 + function->weight);
            region.preference = 1;
        }
        if ((region.share >= LEAST_SHARE || !needs_weight) && (!only_long || regions_is_generated(&region)))
            VEC_PUSH(regions, region);
    }
    sites_rank(regions);
}

/* The parts to try in place of a region: overlapping windows of a run, or the bodies within one statement. */
static void list_parts(const struct search *search, const struct site *region, site_list *parts)
{
    size_t length = regions_length(region);
    size_t window =
        is_about_cost(search) && length > 4 ? (size_t)ceil(WINDOW_SHARE * (double)length) : (length + 1) / 2;

    parts->count = 0;
    if (length == 1) {
        regions_inner(region, parts);
        parts->count = parts->count > MOST_INNER && is_about_cost(search) ? 0 : parts->count;
        return;
    }
    VEC_PUSH(parts, regions_part(region, 0, window));
    VEC_PUSH(parts, regions_part(region, length - window, window));
    if (length - window > 1)
        VEC_PUSH(parts, regions_part(region, (length - window) / 2, window));
}

/*
 * Cost grows faster than length, so taking out either end of an even run may seem to cure it. A part takes its
 * region's place only when the other end doesn't cure as well.
 */
static void refine(struct search *search, site_list *sites, size_t index, struct probe **cure)
{
    double threshold = (2 * search_near(search, *cure) + search_cost(search, *cure)) / 3;
    site_list parts = {0};

    for (bool shrunk = true; shrunk;) {
        struct site region = sites->at[index];

        list_parts(search, &region, &parts);
        AUTO_FREE struct probe **probes = xcalloc(parts.count, sizeof(*probes));
        for (size_t i = 0; i < parts.count; i++) {
            sites->at[index] = parts.at[i];
            probes[i] = search_try(search, sites->at, sites->count, threshold);
        }
        bool is_even = regions_length(&region) > 1 &&
                       (is_about_cost(search) || search->symptom.failure.kind == FAILURE_OLIMIT) &&
                       search_is_cured(search, probes[0], threshold) &&
                       search_is_cured(search, probes[1], threshold) && regions_is_generated(&region);
        int cured = search_first_cure(search, probes, parts.count, threshold);
        shrunk = cured >= 0 && !is_even;
        sites->at[index] = shrunk ? parts.at[cured] : region;
        *cure = shrunk ? probes[cured] : *cure;
    }
    free(parts.at);
}

static bool conclude(struct search *search, site_list *sites, struct probe *cure)
{
    search->subject.prober.activity = "narrowing down the statements";
    if (!bisect_minimise(search, sites, &cure))
        return false;
    for (size_t i = 0; i < sites->count; i++) {
        refine(search, sites, i, &cure);
        /* Taking out a kernel's main loop cures any compile, and explains none. */
        if (!regions_is_generated(&sites->at[i]) && site_lines(&sites->at[i]) > FEW_LINES)
            return false;
    }
    if (!search->subject.prober.halted)
        search_add_finding(search, sites->at, sites->count, cure);
    return !search->subject.prober.halted;
}

static bool try_regions(struct search *search, site_list *regions, double threshold)
{
    struct probe *probes[MOST_SINGLES + 1];
    size_t singles = 0;

    /* With several regions of like weight, none is expected to cure alone. */
    while (singles < MOST_SINGLES && singles < regions->count && is_about_cost(search) &&
           regions->at[singles].share >= 0.6) {
        probes[singles] = search_try(search, &regions->at[singles], 1, threshold);
        singles++;
    }
    size_t count = singles;
    if (regions->count > (singles > 0))
        probes[count++] = search_try(search, regions->at, regions->count, threshold);
    int cured = search_first_cure(search, probes, count, threshold);
    if (cured < 0)
        return false;
    if ((size_t)cured < singles) {
        regions->at[0] = regions->at[cured];
        regions->count = 1;
    }
    bool found = conclude(search, regions, probes[cured]);
    regions->count = 0; /* They have had their answer. */
    return found;
}

bool by_regions(struct search *search, bool by_estimate, bool only_long)
{
    site_list regions = {0};

    search->subject.prober.activity = "replacing statements with unknown code";
    search_weigh(search, by_estimate);
    find_regions(search, only_long, &regions);
    bool found =
        try_regions(search, &regions, search_cures(search)) ||
        (search->is_last_try && is_about_cost(search) && try_regions(search, &regions, search_works(search)));
    free(regions.at);
    return found;
}

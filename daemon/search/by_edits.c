/* Edits that keep behaviour: first the few that the weights favour, then all together, then down to those needed.
 */
#include "search/bisect.h"
#include "search/strategies.h"

#include <math.h>

enum { MOST_SINGLES = 6, MOST_RIVALS = 3, MOST_TOGETHER = 256 };

#define LEAST_SHARE 0.06
#define PROMISING_SHARE 0.6

struct seed {
    const struct site *sites;
    size_t count;
};

struct plan {
    struct search *search;
    site_list ranked;
    site_list cover;                 /* each site the best after those before it */
    double cover_share[MOST_PLACES]; /* of each prefix of the cover */
    site_list together;              /* the cover, then every other site that goes with it */
};

static bool holds_node(const site_list *sites, const struct site *site)
{
    VEC_EACH (other, sites)
        if (other->node == site->node && other->kind == site->kind && other->first == site->first)
            return true;
    return false;
}

static void find_sites(struct search *search, bool by_estimate, double least_share, site_list *sites)
{
    struct site_query query = search_weigh(search, by_estimate);
    size_t kept = 0;

    sites->count = 0;
    sites_find(&query, sites);
    VEC_EACH (site, sites)
        if (site->share >= least_share || !query_is_about_code(&query))
            sites->at[kept++] = *site;
    sites->count = kept;
}

/* Weighing again with a site's edit assumed shows what is left for the next one, through any nesting or inlining.
 */
static void plan_cover(struct plan *plan, bool by_estimate)
{
    site_list next = {0};
    double left = 1;

    while (plan->cover.count < MOST_PLACES && left > 0.05) {
        const struct site *best = NULL;

        find_sites(plan->search, by_estimate, LEAST_SHARE, &next);
        VEC_EACH (site, &next)
            if (!best && !holds_node(&plan->cover, site))
                best = site;
        if (!best)
            break;
        left *= 1 - best->share;
        plan->cover_share[plan->cover.count] = 1 - left;
        best->node->keep = best->keep;
        VEC_PUSH(&plan->cover, *best);
    }
    VEC_EACH (site, &plan->cover)
        site->node->keep = 1;
    search_weigh(plan->search, by_estimate);
    free(next.at);
}

/* __noinline__ in the wrong place makes things worse, so only the cover's functions join the large set. */
static void plan_together(struct plan *plan)
{
    VEC_EACH (site, &plan->cover)
        VEC_PUSH(&plan->together, *site);
    VEC_EACH (site, &plan->ranked) {
        bool is_safe = site->kind == &kind_unroll || (site->kind == &kind_storage && site->detail != NO_TOKEN) ||
                       site->kind == &kind_by_value;

        if (is_safe && plan->together.count < MOST_TOGETHER && !holds_node(&plan->together, site))
            VEC_PUSH(&plan->together, *site);
    }
}

static double local_bytes(const struct search *search, const json_t *record)
{
    return symptom_figure(METRIC_SPILLS, record, search->subject.arch);
}

static double shared_bytes(const json_t *record)
{
    const json_t *kernels = json_object_get(record, "kernels");
    double bytes = 0;

    for (size_t i = 0; i < json_array_size(kernels); i++)
        bytes += json_get_number(json_array_get(kernels, i), "shared_bytes");
    return bytes;
}

/* What a cure costs the kernel: arrays pushed into local memory, or the shared memory that it leaves in use. */
static double harm(const struct search *search, const struct probe *cure)
{
    if (search->symptom.failure.kind == FAILURE_SHARED_MEMORY)
        return shared_bytes(cure->record);
    return fmax(0, local_bytes(search, cure->record) - local_bytes(search, search->baseline) - 32);
}

/* In a nest, rolling up an inner loop may cure the compile and ruin the kernel, where an outer one only cures. */
static void prefer_harmless(struct plan *plan, struct site *chosen, struct probe **cure)
{
    struct search *search = plan->search;
    double threshold = search_near(search, *cure);
    const struct site *rivals[MOST_RIVALS];
    struct probe *probes[MOST_RIVALS];
    size_t count = 0;

    VEC_EACH (site, &plan->ranked) {
        bool is_rival = site->node != chosen->node && site->kind == chosen->kind &&
                        (site->share >= PROMISING_SHARE || site->kind == &kind_storage);

        if (is_rival && count < MOST_RIVALS && harm(search, *cure) > 0) {
            rivals[count] = site;
            probes[count++] = search_try(search, site, 1, threshold);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (search_is_cured(search, probes[i], threshold) &&
            harm(search, probes[i]) < (chosen->kind == &kind_storage ? 1 : 0.5) * harm(search, *cure)) {
            *chosen = *rivals[i];
            *cure = probes[i];
        }
    }
}

static bool conclude(struct plan *plan, struct seed seed, struct probe *cure)
{
    site_list sites = {0};

    plan->search->subject.prober.activity = "narrowing down the edits that cure it";
    for (size_t i = 0; i < seed.count; i++)
        VEC_PUSH(&sites, seed.sites[i]);
    bool found = bisect_minimise(plan->search, &sites, &cure);
    if (found && sites.count == 1)
        prefer_harmless(plan, &sites.at[0], &cure);
    if (found)
        search_add_finding(plan->search, sites.at, sites.count, cure);
    free(sites.at);
    return found;
}

/* Tries the seeds in order. Another single site that happens to have cured as well is kept as an alternative. */
static bool try_seeds(struct plan *plan, const struct seed *seeds, size_t count, double threshold)
{
    struct search *search = plan->search;
    struct probe *probes[2 * MOST_SINGLES];

    for (size_t i = 0; i < count; i++)
        probes[i] = search_try(search, seeds[i].sites, seeds[i].count, threshold);
    int cured = search_first_cure(search, probes, count, threshold);
    if (cured < 0 || !conclude(plan, seeds[cured], probes[cured]))
        return false;
    const struct finding best = search->findings.at[0];
    for (size_t i = (size_t)cured + 1; i < count && search->findings.count == 1; i++)
        if (seeds[i].count == 1 && best.sites.count == 1 && seeds[i].sites->node != best.sites.at->node &&
            seeds[i].sites->is_fix && search_is_cured(search, probes[i], search_near(search, best.cure)))
            search_add_finding(search, seeds[i].sites, 1, probes[i]);
    return true;
}

/* Probes that are stopped early cost little, so everything that promises a full cure is tried under a low cap. */
static bool try_promising(struct plan *plan)
{
    struct seed seeds[2 * MOST_SINGLES];
    size_t count = 0, singles = 0, cover = 0;
    bool is_exact = plan->search->symptom.metric == METRIC_ERROR || plan->search->symptom.metric == METRIC_SPILLS;

    while (cover + 1 < plan->cover.count && plan->cover_share[cover] < 0.85)
        cover++;
    VEC_EACH (site, &plan->ranked) {
        if (singles == MOST_SINGLES || (site->share < PROMISING_SHARE && !is_exact))
            continue;
        /* The cover goes before singles that promise less than it. */
        if (cover > 0 && site->share < 0.85 && !is_exact) {
            seeds[count++] = (struct seed){plan->cover.at, cover + 1};
            cover = 0;
        }
        seeds[count++] = (struct seed){site, 1};
        singles++;
    }
    if (cover > 0 && plan->cover_share[cover] >= PROMISING_SHARE)
        seeds[count++] = (struct seed){plan->cover.at, cover + 1};
    if (count > 0 && plan->together.count > 1)
        seeds[count++] = (struct seed){plan->together.at, plan->together.count};
    return try_seeds(plan, seeds, count, search_cures(plan->search));
}

static bool try_partial(struct plan *plan)
{
    struct seed seeds[2 * MOST_SINGLES];
    size_t count = 0;

    if (plan->cover.count && plan->cover_share[plan->cover.count - 1] >= 0.3)
        seeds[count++] = (struct seed){plan->cover.at, plan->cover.count};
    if (count > 0 && plan->together.count > plan->cover.count)
        seeds[count++] = (struct seed){plan->together.at, plan->together.count};
    VEC_EACH (site, &plan->ranked)
        if (count < MOST_PLACES && site->share >= PROMISING_SHARE)
            seeds[count++] = (struct seed){site, 1};
    return try_seeds(plan, seeds, count, search_works(plan->search));
}

bool by_edits(struct search *search, bool by_estimate, bool anywhere)
{
    struct plan plan = {.search = search};
    bool found;

    search->subject.prober.activity = "trying edits that keep behaviour";
    find_sites(search, by_estimate, anywhere ? 0 : LEAST_SHARE, &plan.ranked);
    if (anywhere) {
        plan_together(&plan);
        found = try_seeds(&plan, &(struct seed){plan.together.at, plan.together.count}, plan.together.count > 0,
                          search_cures(search));
    } else {
        plan_cover(&plan, by_estimate);
        plan_together(&plan);
        found = try_promising(&plan) || (search->is_last_try && try_partial(&plan));
    }
    free(plan.ranked.at);
    free(plan.cover.at);
    free(plan.together.at);
    return found;
}

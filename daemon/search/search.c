#include "search/search.h"

#include <math.h>
#include <string.h>

#define WORKS_SHARE 0.58
#define CURES_SHARE 0.2
#define NEAR_SHARE 0.15
#define CLOCK_NOISE_S 0.15
#define CAP_MARGIN 1.2

/* A fix should leave a quarter of the job's limit to spare. */
#define ROOM 0.75

static double part_way(const struct search *search, double from, double share)
{
    return from + share * (search->before - from);
}

double search_works(const struct search *search)
{
    return part_way(search, search->empty, WORKS_SHARE);
}

double search_cures(const struct search *search)
{
    double noise = search->symptom.metric == METRIC_TIME ? CLOCK_NOISE_S : 0;

    return fmin(search_works(search), part_way(search, search->front_end, CURES_SHARE) + noise);
}

static double job_limit(const struct search *search)
{
    const struct limits *limits = &search->subject.job_limits;
    double limit = INFINITY;

    if (search->symptom.metric == METRIC_MEMORY && limits->memory_bytes)
        limit = (double)limits->memory_bytes;
    if (search->symptom.metric == METRIC_TIME)
        limit = limits_time_s(limits);
    return limit;
}

double search_near(const struct search *search, const struct probe *cheapest)
{
    enum metric metric = search->symptom.metric;
    double cost = symptom_cost(&search->symptom, cheapest, search->subject.arch);
    double near = part_way(search, cost, metric == METRIC_SPILLS ? NEAR_SHARE / 3 : NEAR_SHARE);

    if (cost <= ROOM * job_limit(search))
        near = fmin(near, ROOM * job_limit(search));
    return fmax(cost, fmin(near + (metric == METRIC_TIME ? CLOCK_NOISE_S : 0), search_works(search)));
}

struct probe *search_try_variant(struct search *search, struct variant variant, double threshold)
{
    enum metric metric = search->symptom.metric;
    double cpu_s =
        metric == METRIC_TIME ? threshold * CAP_MARGIN : 10 + 2 * json_get_number(search->baseline, "cpu_s");
    struct limits limits = subject_limits(&search->subject, cpu_s);

    if (metric == METRIC_MEMORY && threshold < (double)limits.memory_bytes)
        limits.memory_bytes = (int64_t)threshold;
    return prober_submit(&search->subject.prober, variant, limits);
}

struct probe *search_try(struct search *search, const struct site *sites, size_t count, double threshold)
{
    struct variant variant = {.depth = search->depth};

    sites_edit(&search->subject.program, sites, count, &variant.edits);
    variant.flags = sites_flags(sites, count);
    return search_try_variant(search, variant, threshold);
}

double search_cost(struct search *search, struct probe *probe)
{
    return symptom_cost(&search->symptom, prober_wait(&search->subject.prober, probe), search->subject.arch);
}

/* Seconds vary twofold on a busy machine, so a modest gain must also show in the code's size or the memory. */
static bool is_clock_noise(const struct search *search, const struct probe *probe, double cost)
{
    const char *arch = search->subject.arch;
    double code_before = symptom_figure(METRIC_CODE, search->baseline, arch);

    return search->symptom.metric == METRIC_TIME && cost > search_cures(search) && code_before > 0 &&
           !probe->variant.flags &&
           fabs(symptom_figure(METRIC_CODE, probe->record, arch) / code_before - 1) < 0.15 &&
           symptom_figure(METRIC_MEMORY, probe->record, NULL) > 0.8 * search->stage_peak_bytes;
}

bool search_is_cured(struct search *search, struct probe *probe, double threshold)
{
    double cost = search_cost(search, probe);

    return cost <= threshold && !is_clock_noise(search, probe, cost);
}

int search_first_cure(struct search *search, struct probe **probes, size_t count, double threshold)
{
    int first = -1;

    for (size_t i = 0; i < count; i++) {
        if (first >= 0)
            prober_abandon(probes[i]);
        else if (search_is_cured(search, probes[i], threshold))
            first = (int)i;
    }
    return first;
}

struct site_query search_weigh(struct search *search, bool by_estimate)
{
    struct subject *subject = &search->subject;
    bool capped = false;

    search->total_weight =
        fmax(1, code_map_weigh(by_estimate ? &(struct code_map){0} : &subject->code_map, &subject->program));
    VEC_EACH (word, &subject->command.words)
        capped |= strstr(*word, "maxrregcount") != NULL;
    return (struct site_query){&subject->program,
                               search->total_weight,
                               search->symptom.metric,
                               search->symptom.failure.kind,
                               capped,
                               !by_estimate && subject->code_map.frames.count};
}

void search_add_finding(struct search *search, const struct site *sites, size_t count, struct probe *cure)
{
    struct finding finding = {.cure = cure};

    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&finding.sites, sites[i]);
    VEC_PUSH(&search->findings, finding);
}

bool search_is_spread(const struct search *search)
{
    double total = 0, heaviest = 0;

    VEC_EACH (function, &search->subject.code_map.functions) {
        total += function->weight * function->scale;
        heaviest = fmax(heaviest, function->weight * function->scale);
    }
    return heaviest < 0.15 * total && search->symptom.metric != METRIC_ERROR;
}

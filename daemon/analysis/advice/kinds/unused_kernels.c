/* The kernels that a workload never ran, and for the files that spend most on them, a switch that leaves them out.
 */
#include "advice/overview.h"
#include "advice/pace.h"
#include "base/path.h"
#include "search/why.h"

struct candidate {
    const struct compile *compile;
    struct unused_kernels unused;
};
typedef VEC(struct candidate) candidate_list;

static int costliest_first(const void *first, const void *second)
{
    double a = ((const struct candidate *)first)->unused.cpu_s,
           b = ((const struct candidate *)second)->unused.cpu_s;

    return (a < b) - (a > b);
}

/* Returns their seconds. */
static double list_candidates(const struct advisor *advisor, candidate_list *candidates)
{
    const struct question *question = advisor->prober->question;
    double total_s = 0;

    for (size_t i = 0; question->workload && i < advisor->catalog.compiles.count; i++) {
        struct candidate candidate = {.compile = advisor->catalog.compiles.at[i]};

        overview_count_unused(&candidate.unused, question, candidate.compile);
        total_s += candidate.unused.cpu_s;
        VEC_PUSH(candidates, candidate);
    }
    VEC_SORT(candidates, costliest_first);
    return total_s;
}

static double promise(struct advisor *advisor)
{
    candidate_list candidates = {0};
    double total_s = list_candidates(advisor, &candidates);

    free(candidates.at);
    return total_s;
}

/* What is kept of a search. */
struct found {
    struct advice advice; /* without a summary when there is no switch */
    struct measurement after;
};

static void read_findings(const finding_list *findings, struct found *found)
{
    VEC_EACH (finding, findings) {
        const struct remedy *remedy = finding->remedies.count ? finding->remedies.at : NULL;

        if (!remedy || !remedy->keeps_used || found->advice.summary)
            continue;
        VEC_EACH (place, &finding->places)
            advice_add_place(&found->advice, *place);
        advice_say(&found->advice, "%s %s", finding->explanation, remedy->gives_up);
        found->advice.summary = xstrdup(remedy->summary);
        found->advice.change = change_copy(&remedy->fix.change);
        measurement_copy_costs(&found->after, &remedy->fix.probe->measured);
    }
}

static void read_search(struct search *search, void *found)
{
    read_findings(&search->causes, found);
    read_findings(&search->advice, found);
}

/* Adds the files that it edits, unless another switch edits one of them already. */
static bool claim_files(const struct change *change, struct strings *edited)
{
    AUTO_STRINGS struct strings paths = {0};

    change_list_files(change, &paths);
    VEC_EACH (path, &paths)
        if (strings_contain(edited, *path))
            return false;
    strings_add_all(edited, paths.at);
    return true;
}

static void search_in(struct advisor *advisor, const struct candidate *candidate, struct strings *edited)
{
    const struct compile *compile = candidate->compile;
    const char *name = path_base(compile->job.source);
    struct found found = {.advice = advice_new("unused", RISK_TRADE, EFFORT_PATCH)};
    struct advice *advice = &found.advice;
    struct job job;

    advisor->prober->question->read_job(compile->job.id, &job);
    if (job.cwd)
        why_search(advisor->prober, &job, read_search, &found, &advisor->trouble);
    job_fini(&job);
    if (!advice->summary) {
        advisor_note(advisor, "%s spends about %s on %zu kernels that never ran, and no switch was found for them.",
                     name, units_duration(candidate->unused.cpu_s).text, candidate->unused.count);
        advice_fini(advice);
        return;
    }
    AUTO_FREE char *remedy = advice->summary;
    advice->summary = xformat("%s, to leave the unused kernels out of %s", remedy, name);
    advice_add_saving(advice, compile, &found.after, pace_of_machine(advisor));
    advice->is_measured = true;
    VEC_PUSH(&advice->change.flagged, compile);
    if (claim_files(&advice->change, edited)) {
        advisor_offer(advisor, advice);
    } else {
        advisor_leave(
            advisor,
            (struct left_saving){
                advice->kind, advice->summary,
                "its patch would edit the same file as another switch's, so it takes a person to join the two",
                advice_alone_s(advice), .places = advice->places});
        advice_fini(advice);
    }
    measurement_fini(&found.after);
}

static void advise(struct advisor *advisor)
{
    AUTO_STRINGS struct strings edited = {0};
    candidate_list candidates = {0};

    list_candidates(advisor, &candidates);
    for (size_t i = 0; i < candidates.count && i < MOST_SEARCHES; i++) {
        const struct compile *compile = candidates.at[i].compile;
        AUTO_FREE char *what = xformat("a switch for the unused kernels of %s", path_base(compile->job.source));

        if (candidates.at[i].unused.cpu_s < advisor->least_s ||
            !advisor_may_spend(advisor, SEARCH_COMPILES * compile_cpu_s(compile), what))
            break;
        search_in(advisor, &candidates.at[i], &edited);
    }
    free(candidates.at);
}

const struct advice_kind advise_unused_kernels = {"unused", promise, advise, .lowers_peak = true};

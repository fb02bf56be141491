/* The number of instantiations. The compiler has listed and timed them, so only a fix needs a probe. */
#include "base/path.h"
#include "nvcc/demangle.h"
#include "search/constant_branches.h"
#include "search/fix.h"
#include "search/origin.h"
#include "search/parameters.h"
#include "search/strategy.h"

#include <string.h>

enum { MOST_FORKS = 6, MOST_ROUNDS = 3 };

struct plan {
    struct family family;
    constant_branch_list branches;
    double share;
};

/* Instantiating goes with the kernels that it leads to. */
static double share_of(const struct search *search, double cpu_s, double code_bytes)
{
    struct row kernels = profile_total(&search->profile, ROW_KERNELS);
    double part = search->symptom.metric == METRIC_CODE ? code_bytes / kernels.code_bytes : cpu_s / kernels.cpu_s;

    return part * (search_share(search, &kernels) + search_share_of(search, ROW_TEMPLATE));
}

static double gain(const struct search *search)
{
    /* ptxas takes memory for one kernel at a time, so their number doesn't add to it. */
    bool adds_up = search->symptom.metric != METRIC_MEMORY || !equals(search->stage, "ptxas");

    return search->evidence.chains.count > 1 && adds_up
               ? search_share_of(search, ROW_KERNELS) + search_share_of(search, ROW_TEMPLATE)
               : 0;
}

static void free_plan(void *data)
{
    struct plan *plan = data;

    family_fini(&plan->family);
    free(plan->branches.at);
    free(plan);
}

static bool has_if_constexpr(const struct command *command)
{
    const struct argument *standard = command_find(command, "-std");

    return !standard || !among(standard->value, "c++03 c++11 c++14");
}

static void *plan_family(struct search *search)
{
    struct plan *plan = xcalloc(1, sizeof(*plan));

    forks_find_family(&plan->family, &search->profile, &search->subject.program);
    if (!plan->family.kernels.count) {
        free_plan(plan);
        return NULL;
    }
    plan->share = share_of(search, plan->family.cpu_s, plan->family.code_bytes);
    if (has_if_constexpr(search->subject.command))
        constant_branches_find(&plan->family, &search->subject, &plan->branches);
    return plan;
}

static void describe(const struct family *family, struct finding *finding)
{
    AUTO_TEXT struct text forks = {0};
    size_t count = family->kernels.count, own = 0;

    finding->kernel = xstrdup(family->kernels.at[0]->symbol);
    VEC_EACH (kernel, &family->kernels)
        own += *kernel >= family->row->parts.at && *kernel < family->row->parts.at + family->row->parts.count;
    if (own == count)
        finding_say(finding, "%s is compiled as %zu kernels, which take %s: about %s each.", family->row->name,
                    count, units_duration(family->cpu_s).text, units_duration(family->cpu_s / (double)count).text);
    else
        finding_say(finding, "%s is compiled as %zu kernel%s, and its companions as %zu more. The %zu take %s.",
                    family->row->name, own, plural((long long)own), count - own, count,
                    units_duration(family->cpu_s).text);
    VEC_EACH (fork, &family->forks)
        text_printf(&forks, "%s%s:%d by %.3g", forks.length ? ", " : "", path_base(fork->place.source->path),
                    fork->place.first, fork->factor);
    finding_say(finding, "They are multiplied at %s.", forks.data);
    finding->details =
        json_pack("{s:I,s:o}", "count", (json_int_t)count, "parameters", parameters_explain(family, finding));
}

static struct variant made_constant(const constant_branch_list *branches)
{
    struct variant variant = {0};

    VEC_EACH (branch, branches)
        constant_branches_edit(branch, &variant.edits);
    edits_settle(&variant.edits);
    return variant;
}

/* Returns whether the errors named any. */
static bool drop_refused(constant_branch_list *branches, const char *messages)
{
    AUTO_FAILURES failure_list errors = {0};
    size_t kept = 0, count = branches->count;

    diagnostics_list(messages, &errors);

    VEC_EACH (branch, branches) {
        const struct source *source = branch->source;
        struct place condition =
            node_place(source, branch->keyword, token_at(source, branch->keyword + 1)->partner);

        if (!diagnostics_blame(&errors, source->path, condition.first, condition.last))
            branches->at[kept++] = *branch;
    }
    branches->count = kept;
    return kept < count;
}

static bool is_among(const struct part *kernel, const struct table *names)
{
    AUTO_FREE char *name = demangle_comparable(kernel->symbol);

    return table_get(names, name, strlen(name));
}

/* Keeps the branches around a kernel that is gone, and returns the number of those kernels. */
static size_t keep_those_that_drop(const struct family *family, constant_branch_list *branches,
                                   const struct measurement *after)
{
    AUTO_FREE bool *drops = xcalloc(branches->count, sizeof(bool));
    struct table left = {0};
    size_t gone = 0, kept = 0;

    VEC_EACH (kernel, &after->kernels) {
        AUTO_FREE char *name = demangle_comparable(kernel->symbol);

        table_set(&left, name, strlen(name), kernel);
    }
    VEC_EACH (kernel, &family->kernels) {
        if (is_among(*kernel, &left))
            continue;
        gone++;
        for (size_t i = 0; i < branches->count; i++)
            drops[i] |= constant_branches_guard(&branches->at[i], *kernel);
    }
    for (size_t i = 0; i < branches->count; i++)
        if (drops[i])
            branches->at[kept++] = branches->at[i];
    branches->count = kept;
    table_fini(&left);
    return gone;
}

/* Returns whether that is a cure. */
static bool add_dead_kernels(struct trial *trial, const struct plan *plan)
{
    constant_branch_list branches = {0};
    const struct measurement *after = NULL;

    VEC_EACH (branch, &plan->branches)
        VEC_PUSH(&branches, *branch);
    for (int round = 0; round < MOST_ROUNDS && branches.count; round++) {
        after = trial_result(trial, trial_try_whole(trial, made_constant(&branches)));
        if (after->result != RESULT_FAILED || !drop_refused(&branches, after->messages))
            break;
    }
    size_t gone = after && after->kernels.count ? keep_those_that_drop(&plan->family, &branches, after) : 0;
    if (gone && branches.count) {
        struct finding *finding = trial_add(trial, "dispatch", 0);

        VEC_EACH (branch, &branches) {
            struct place place = constant_branches_place(branch);

            place.last = place.last - place.first < MOST_SHOWN_LINES ? place.last : place.first;
            VEC_PUSH(&finding->places, place);
        }
        finding_say(finding,
                    "%zu kernels can never be launched: a plain `if` on a template's parameter instantiates both "
                    "of its sides, and `if constexpr` only the one that runs.",
                    gone);
        describe(&plan->family, finding);
        finding->precedence = PRECEDENCE_HIGH;
        fix_propose(trial, finding, change_of_variant(made_constant(&branches), LEVEL_SAME_PROGRAM));
    }
    free(branches.at);
    return trial->findings.count && !trial->search->was_refuted &&
           search_saving(&trial->search->whole, symptom_cost(&trial->search->symptom, after, NULL)) >= CAUSE_SHARE;
}

static void run(struct trial *trial, void *data)
{
    const struct plan *plan = data;
    const struct family *family = &plan->family;
    size_t least = family->row->is_library ? LEAST_LIBRARY_INSTANTIATIONS : LEAST_INSTANTIATIONS;

    if (plan->share < ADVICE_SHARE || add_dead_kernels(trial, plan))
        return;
    if (family->variants < least || family->costliest_share >= ONE_OF_MANY_SHARE)
        return;
    struct finding *finding = trial_add(trial, "dispatch", plan->share);
    for (size_t i = 0; i < family->forks.count && i < MOST_FORKS; i++)
        VEC_PUSH(&finding->places, family->forks.at[i].place);
    describe(family, finding);
    finding_say(finding, "Drop the values that nobody runs, make a parameter that gains little a run-time one, or "
                         "spread the instantiations over files that build side by side.");
    finding->precedence = family->kernels.count >= MANY_INSTANTIATIONS ? PRECEDENCE_HIGH : PRECEDENCE_LOW;
}

static void run_one(struct trial *trial, void *data)
{
    const struct family *family = &((const struct plan *)data)->family;
    const struct part *kernel = family->kernels.at[0];
    double share = share_of(trial->search, kernel->cpu_s, kernel->code_bytes);

    if (family->costliest_share < ONE_OF_MANY_SHARE || family->row->is_library || share < CAUSE_SHARE)
        return;
    struct finding *finding = trial_add(trial, "instantiation", share);
    const struct step *asking = kernel->chain->steps.at;
    VEC_EACH (step, &kernel->chain->steps)
        if (step->place.source == family->forks.at->place.source &&
            step->place.first >= family->forks.at->place.first && step->place.first <= family->forks.at->place.last)
            asking = step;
    VEC_PUSH(&finding->places, asking->place);
    finding->kernel = xstrdup(kernel->symbol);
    finding_say(finding, "This line asks for %s, which takes %s; the %zu other instantiations take %s together.",
                kernel->name, units_duration(kernel->cpu_s).text, family->kernels.count - 1,
                units_duration(family->cpu_s - kernel->cpu_s).text);
    origin_add_steps(finding, kernel->chain);
}

#define ACTIVITY "counting the instantiations"

const struct strategy strategy_dispatch = {ACTIVITY, COST_NUMBER, 0, gain, plan_family, free_plan, .run = run};
const struct strategy strategy_one_instantiation = {ACTIVITY,    COST_CODE, COST_ANY,      gain,
                                                    plan_family, free_plan, .run = run_one};

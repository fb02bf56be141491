#include "search/remedies/remedies.h"

#include "nvcc/demangle.h"
#include "profile/full_costs.h"

#include <string.h>

double remedy_share(const struct search *search, const part_list *kernels)
{
    struct row sum = full_costs_sum(kernels);

    return search_share(search, &sum);
}

struct remedy *remedy_add(struct finding *finding, enum remedy_kind kind, struct change change, struct probe *probe,
                          double expected_saving)
{
    VEC_PUSH(&finding->remedies,
             (struct remedy){kind, .fix = {change, probe, .saving = expected_saving, .risk = RISK_TRADE}});
    return &finding->remedies.at[finding->remedies.count - 1];
}

void remedy_name_kernels(const struct measurement *compile, struct table *names)
{
    VEC_EACH (kernel, &compile->kernels) {
        AUTO_FREE char *name = demangle_comparable(kernel->symbol);

        table_set(names, name, strlen(name), kernel);
    }
}

bool remedy_is_named(const struct table *names, const struct part *kernel)
{
    AUTO_FREE char *name = demangle_comparable(kernel->symbol);

    return table_get(names, name, strlen(name));
}

static bool has_used_as_they_were(const struct workload *workload, const struct measurement *before,
                                  const struct measurement *after)
{
    AUTO_STRINGS struct strings changed = {0};

    measurement_list_changed(before, after, &changed);
    VEC_EACH (symbol, &changed)
        if (workload_ran(workload, *symbol))
            return false;
    return before->result == RESULT_OK && before->kernels.count;
}

/* A patch moves lines, and an assert holds its line's number, so the patch alone may be the thing to compare with.
 */
bool remedy_keeps_used(struct trial *trial, const struct change *change, const struct measurement *after)
{
    const struct search *search = trial->search;
    const struct workload *workload = search->subject.question->workload;
    struct variant unflagged = {0};

    if (!workload || has_used_as_they_were(workload, search->baseline, after))
        return true;
    if (!change->edits.count && search->baseline->result == RESULT_OK)
        return false;
    change_edits_for(change, &search->subject.program, &unflagged.edits);
    return has_used_as_they_were(workload, trial_result(trial, trial_try_whole(trial, unflagged)), after);
}

void remedy_ask_about_switch(const struct search *search, struct remedy *remedy, const char *failure)
{
    struct change *change = &remedy->fix.change;

    remedy->keeps_used = search->subject.question->workload != NULL;
    if (remedy->keeps_used)
        change_ask_to_check(change, "Every kernel on the list stays, byte for byte. That holds for this workload "
                                    "only: other inputs, or another GPU, may need other kernels. Run it again "
                                    "with this build.");
    else
        change_ask_to_check(change, "Check that nobody needs those kernels; `ptxwatch capture --used` lists the "
                                    "ones that a program runs.");
    change_ask_to_check(change, "%s", failure);
}

/* A run on the GPU outranks any guess. A split saves no CPU time, so it follows all that do. */
static int tier_of(const struct remedy *remedy)
{
    const char *status = json_get_string(remedy->fix.verification, "status");

    return equals(status, "verified")         ? 0
           : equals(status, "wrong")          ? 4
           : remedy->fix.saving < CAUSE_SHARE ? 3
           : remedy->kind == REMEDY_SPLIT     ? 2
                                              : 1;
}

static bool comes_before(const struct remedy *a, const struct remedy *b)
{
    if (tier_of(a) != tier_of(b))
        return tier_of(a) < tier_of(b);
    if (tier_of(a) == 0)
        return json_get_number(a->fix.verification, "time_ratio") <
               json_get_number(b->fix.verification, "time_ratio");
    /* Where nothing that runs is given up, only the saving counts; the project's own switch gets the close calls.
     */
    if (a->keeps_used && b->keeps_used)
        return a->fix.saving > b->fix.saving + (a->kind > b->kind ? NEAR_SHARE : 0);
    return a->kind < b->kind;
}

/* An insertion sort: the list is tiny, and ties keep the order in which they were proposed. */
void remedies_sort(struct finding *finding)
{
    VEC_EACH (next, &finding->remedies) {
        for (struct remedy *remedy = next; remedy > finding->remedies.at && comes_before(remedy, remedy - 1);
             remedy--) {
            struct remedy moved = remedy[-1];

            remedy[-1] = remedy[0];
            remedy[0] = moved;
        }
    }
}

void remedies_try(struct trial *trial, const struct family *family, struct finding *finding)
{
    static remedy_proposer *const proposers[] = {remedy_project_switches, remedy_runtime_parameters,
                                                 remedy_new_switch};
    bool is_waiting = false;

    if (trial->waiting || trial_looks_ahead(trial) || !search_wants_remedies(trial->search))
        return;
    /* None needs another's result, so one that waits doesn't keep the next from asking. */
    for (size_t i = 0; i < COUNT(proposers); i++) {
        proposers[i](trial, family, finding);
        is_waiting |= trial->waiting;
        trial->waiting = false;
    }
    trial->waiting = is_waiting;
    remedies_sort(finding);
}

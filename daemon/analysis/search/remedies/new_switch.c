/* A new macro that leaves out some values of a kernel's parameters. It is off until the command defines it. */
#include "base/path.h"
#include "base/sentences.h"
#include "search/fix.h"
#include "search/remedies/guards.h"
#include "search/remedies/remedies.h"

#include <string.h>

typedef VEC(struct omission) omission_list;

/* `choice` is NULL for a workload. */
static void list_omissions(omission_list *omissions, const struct omission *choice, const struct search *search)
{
    VEC_EACH (row, &search->profile.rows.all) {
        struct omission omission;

        if ((choice ? omission_of_chosen(&omission, *row, choice, search)
                    : omission_of_unused(&omission, *row, search)) &&
            remedy_share(search, &omission.omitted) >= LEAST_OMITTED_SHARE)
            VEC_PUSH(omissions, omission);
        else
            omission_fini(&omission);
    }
}

/* A workload's switch is made for one file's kernels, so it has that file's name. The caller frees it. */
static char *name_switch(const omission_list *omissions, const struct search *search)
{
    const char *file = path_base(search->subject.main_source->path);
    AUTO_FREE char *stem = !search->subject.question->workload
                               ? chains_kernel_name(omissions->at->instances.at[0]->chain)
                               : xstrndup(file, strcspn(file, "."));

    return source_macro_name(stem, search->subject.question->workload ? "ONLY_USED" : "FEWER_KERNELS");
}

static char *describe_losses(const omission_list *omissions)
{
    AUTO_STRINGS struct strings losses = {0};

    VEC_EACH (omission, omissions) {
        AUTO_FREE char *kernel = chains_kernel_name(omission->instances.at[0]->chain);
        AUTO_STRINGS struct strings names = {0};

        VEC_EACH (term, &omission->terms)
            strings_add(&names, term->parameter->name);
        AUTO_FREE char *condition = omission_condition(omission, &names);
        strings_add_owned(&losses, names.count
                                       ? xformat("the %zu of %zu kernels of %s with %s", omission->omitted.count,
                                                 omission->instances.count, kernel, condition)
                                       : xformat("all of %s", kernel));
    }
    AUTO_FREE char *all = sentences_join(&losses, "; ");
    return xformat("With the switch on, these can't be launched: %s.", all);
}

/* One way to guard the omissions. Owns everything in it. */
struct attempt {
    struct change change;
    part_list omitted, uninstantiated;
};

static void attempt_fini(struct attempt *attempt)
{
    change_fini(&attempt->change);
    free(attempt->omitted.at);
    free(attempt->uninstantiated.at);
}

static struct attempt plan_attempt(const omission_list *omissions, const char *name, enum guard_side side,
                                   const struct program *program)
{
    AUTO_FREE char *flag = xformat("-D%s", name);
    struct variant variant = {.flags = flag};
    struct attempt attempt = {0};
    guard_list guards = {0};

    VEC_EACH (omission, omissions) {
        bool guards_launches = side == GUARD_LAUNCHES && guards_add_to_launches(&guards, omission, program);

        if (!guards_launches && !guards_add_to_kernel(&guards, omission))
            continue;
        VEC_EACH (kernel, &omission->omitted) {
            VEC_PUSH(&attempt.omitted, *kernel);
            if (guards_launches)
                VEC_PUSH(&attempt.uninstantiated, *kernel);
        }
    }
    guards_edit(&guards, name, &variant.edits);
    guards_fini(&guards);
    attempt.change = change_of_variant(variant, LEVEL_UNPROVEN);
    return attempt;
}

/* A kernel may be named somewhere that the scanner didn't see. */
static bool has_dropped(const struct attempt *attempt, const struct measurement *after)
{
    struct table left = {0};
    bool has = true;

    remedy_name_kernels(after, &left);
    VEC_EACH (kernel, &attempt->uninstantiated)
        has &= !remedy_is_named(&left, *kernel);
    table_fini(&left);
    return has;
}

static bool offer(struct trial *trial, const omission_list *omissions, const char *name,
                  const struct attempt *attempt, struct finding *finding)
{
    double share = remedy_share(trial->search, &attempt->omitted);
    struct probe *probe = share >= ADVICE_SHARE ? fix_try(trial, &attempt->change) : NULL;
    const struct measurement *after = probe ? trial_result(trial, probe) : NULL;

    if (!after || after->result != RESULT_OK || !has_dropped(attempt, after))
        return false;
    /* The switch leaves the text of the other kernels alone, so their size shows that it hasn't emptied one. */
    enum used_kernels used = remedy_compare_used(trial, after);
    if (used == USED_CHANGED)
        return false;
    struct remedy *remedy =
        remedy_add(trial->search, finding, REMEDY_NEW_SWITCH, change_copy(&attempt->change), probe, share);
    AUTO_FREE char *failure = xformat("A launch of a missing kernel fails with a message that names %s.", name);
    remedy->summary = xformat("Add the switch %s for %zu kernel%s, which is off by default", name,
                              attempt->omitted.count, plural((long long)attempt->omitted.count));
    remedy->gives_up = describe_losses(omissions);
    remedy_ask_about_switch(trial->search, remedy, used, failure);
    return true;
}

/* Returns whether it has added a remedy. */
static bool try_switch(struct trial *trial, const struct omission *choice, struct finding *finding)
{
    omission_list omissions = {0};

    list_omissions(&omissions, choice, trial->search);
    AUTO_FREE char *name = omissions.count ? name_switch(&omissions, trial->search) : NULL;
    bool is_offered = false, has_other_side = name != NULL;

    for (enum guard_side side = GUARD_LAUNCHES; !is_offered && has_other_side; side = GUARD_KERNEL) {
        struct attempt attempt = plan_attempt(&omissions, name, side, &trial->search->subject.program);

        is_offered = offer(trial, &omissions, name, &attempt, finding);
        has_other_side = attempt.uninstantiated.count > 0;
        attempt_fini(&attempt);
    }
    VEC_EACH (omission, &omissions)
        omission_fini(omission);
    free(omissions.at);
    return is_offered;
}

/*
 * A workload tells of every kernel of the compile, and not only of the family's. Without one, a switch that saves
 * less than the profile promised is followed by a wider one.
 */
void remedy_new_switch(struct trial *trial, const struct family *family, struct finding *finding)
{
    const struct search *search = trial->search;
    struct omission choice = {0};

    if (search->subject.question->workload)
        try_switch(trial, NULL, finding);
    else if (omission_of_costliest(&choice, family, search) && try_switch(trial, &choice, finding) &&
             finding->remedies.at[finding->remedies.count - 1].fix.saving < REMEDY_SHARE &&
             omission_widen(&choice, search))
        try_switch(trial, &choice, finding);
    omission_fini(&choice);
}

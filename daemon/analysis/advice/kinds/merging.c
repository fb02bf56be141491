/* Files that each pay for the same headers, or the same empty compile, and could be compiled as one. */
#include "advice/merge_blockers.h"
#include "advice/merge_units.h"
#include "advice/pace.h"
#include "base/path.h"
#include "change/judge.h"
#include "nvcc/diagnostics.h"

#include <math.h>

struct merging {
    struct advisor *advisor;
    merge_plan open;          /* yet to be tried */
    struct change change;     /* the units that have passed */
    char *first_doubt;        /* or NULL */
    struct strings unguarded; /* headers that a unit read twice */
};

static double expected_saving_s(const compile_list *members)
{
    double total_s = 0, most_s = 0;

    VEC_EACH (member, members) {
        total_s += (*member)->shared_s;
        most_s = fmax(most_s, (*member)->shared_s);
    }
    return total_s - most_s;
}

static double promise(struct advisor *advisor)
{
    merge_plan plan = {0};
    double total_s = 0;

    merge_units_plan(&advisor->catalog, &advisor->catalog.compiles, &plan);
    VEC_EACH (members, &plan)
        total_s += expected_saving_s(members);
    merge_units_fini(&plan);
    return total_s;
}

/*
 * The members that the errors lie in; and for a header, all its readers but the first. Returns whether a guard for
 * a header may help instead.
 */
static bool find_failing(struct merging *merging, const compile_list *members, const char *messages,
                         compile_list *failing)
{
    struct catalog *catalog = &merging->advisor->catalog;
    size_t known = merging->unguarded.count;
    AUTO_FAILURES failure_list errors = {0};

    diagnostics_list(messages, &errors);
    VEC_EACH (error, &errors) {
        AUTO_FREE char *path = error->file ? path_absolute("/", error->file) : NULL;
        AUTO_COMPILES compile_list readers = {0};

        if (path)
            merge_blockers_list_readers(catalog, members, path, &readers);
        size_t spared = readers.count > 1;
        if (spared && !strings_contain(&merging->unguarded, path) && merge_blockers_lacks_guard(catalog, path))
            strings_add(&merging->unguarded, path);
        compiles_join(failing, &(compile_list){readers.at + spared, readers.count - spared, 0});
    }
    return merging->unguarded.count > known;
}

/* With new guards; or without the members at fault; or where all seem to be, or none, as two halves. */
static void plan_again(struct merging *merging, const compile_list *members, const struct recompile *refused)
{
    AUTO_COMPILES compile_list culprits = {0}, rest = {0};
    struct catalog *catalog = &merging->advisor->catalog;

    compiles_join(&culprits, &refused->culprits);
    if (refused->after.result == RESULT_FAILED &&
        find_failing(merging, members, refused->after.messages, &culprits)) {
        merge_units_plan(catalog, members, &merging->open);
        return;
    }
    if (!culprits.count)
        compiles_join(&culprits, &(compile_list){members->at + members->count / 2, (members->count + 1) / 2, 0});
    VEC_EACH (member, members)
        if (!compiles_hold(&culprits, *member))
            VEC_PUSH(&rest, *member);
    merge_units_plan(catalog, &rest, &merging->open);
    /* Those that clashed with the rest may still suit each other. */
    if (rest.count)
        merge_units_plan(catalog, &culprits, &merging->open);
    merging->first_doubt = merging->first_doubt ? merging->first_doubt : xstrdup(refused->doubt);
}

static void try_round(struct merging *merging)
{
    struct advisor *advisor = merging->advisor;
    AUTO_CHANGE struct change tried = {.claim = LEVEL_SAME_PROGRAM};
    AUTO_RECOMPILES recompile_list recompiles = {0};
    AUTO_COMPILES compile_list leaders = {0};

    VEC_EACH (members, &merging->open) {
        VEC_PUSH(&tried.unities, merge_units_write(&advisor->catalog, members));
        VEC_PUSH(&leaders, members->at[0]);
    }
    merge_units_fini(&merging->open);
    free(merge_blockers_remove(&advisor->catalog, &merging->unguarded, &tried));
    recompiles_run(advisor->prober,
                   &(struct recompile_plan){"compiling files as one", &tried, &leaders, judge_form(&tried),
                                            .differences = &tried.proof.differences},
                   &recompiles);
    for (size_t i = 0; i < recompiles.count; i++) {
        const struct recompile *recompile = &recompiles.at[i];

        if (!recompile->doubt) {
            VEC_PUSH(&merging->change.unities, tried.unities.at[i]);
            tried.unities.at[i] = (struct unity){0};
        } else if (recompile->after.result != RESULT_UNKNOWN || recompile->culprits.count) {
            plan_again(merging, &tried.unities.at[i].members, recompile);
        } else if (!advisor->prober->halted) {
            advisor_note(advisor, "Some files weren't compiled as one, because %s.", recompile->doubt);
        } else {
            advisor_postpone(advisor, "compiling several files as one");
        }
    }
}

static int by_expected_saving(const void *first, const void *second)
{
    double ahead = expected_saving_s(second) - expected_saving_s(first);

    return (ahead > 0) - (ahead < 0);
}

/* Keeps the most promising units, as many as fit the time. Gives the CPU time that they will take. */
static double keep_what_fits(struct merging *merging)
{
    double cpu_s = 0;
    size_t kept = 0, postponed = 0;

    VEC_SORT(&merging->open, by_expected_saving);
    VEC_EACH (members, &merging->open) {
        double more_s =
            judge_cost_s(&merging->change, members, 1 - expected_saving_s(members) / compiles_cpu_s(members));

        if (!kept || prober_has_time_for(merging->advisor->prober, cpu_s + more_s, (kept + 1) * members->count)) {
            cpu_s += more_s;
            merging->open.at[kept++] = *members;
        } else {
            postponed += members->count;
            compiles_fini(members);
        }
    }
    merging->open.count = kept;
    if (postponed)
        advisor_postpone(merging->advisor, "merging %zu more files", postponed);
    return cpu_s;
}

static void add_savings(struct advice *advice, const compile_list *members, const struct measurement *after,
                        double pace)
{
    double after_s[PHASE_COUNT], before_s[PHASE_COUNT] = {0};

    compile_divide_into_phases(after, after_s);
    VEC_EACH (member, members)
        for (int i = 0; i < PHASE_COUNT; i++)
            before_s[i] += (*member)->phase_s[i];
    VEC_EACH (member, members) {
        struct saving saving = {.compile = *member};

        for (int i = 0; i < PHASE_COUNT; i++)
            saving.phase_s[i] = before_s[i] > 0 ? (*member)->phase_s[i] * (1 - after_s[i] / pace / before_s[i]) : 0;
        VEC_PUSH(&advice->savings, saving);
        advice->tried++;
    }
}

static void describe(struct advisor *advisor, struct advice *advice, double longest_s)
{
    AUTO_COMPILES compile_list members = {0};
    size_t count = advice->change.unities.count;
    double longest_before_s = 0;

    VEC_EACH (saving, &advice->savings) {
        VEC_PUSH(&members, saving->compile);
        longest_before_s = fmax(longest_before_s, compile_cpu_s(saving->compile));
        advice_add_place(advice, advisor_place_of(advisor, saving->compile));
    }
    AUTO_FREE char *names = compiles_name(&members);
    advice->summary = count == 1 ? xformat("Compile %zu files as one", members.count)
                                 : xformat("Compile %zu files as %zu", members.count, count);
    advice_say(
        advice,
        "%s spend most of their %s before they reach their own code, in nvcc's start and in the same headers. "
        "Merged, they pay for that %s, and take %s.",
        names, units_duration(compiles_cpu_s(&members)).text, count == 1 ? "once" : "once in each file",
        units_duration(compiles_cpu_s(&members) - advice_alone_s(advice)).text);
    change_warn(&advice->change,
                "An edit to one part must then recompile its whole unit, so the build has to track includes, as "
                "with -MD. The longest of these "
                "compiles goes from %s to %s.",
                units_duration(longest_before_s).text, units_duration(longest_s).text);
}

/* The compiles are in the cache by now, so what the judge adds is the links. */
static void conclude(struct merging *merging)
{
    struct advisor *advisor = merging->advisor;
    struct advice advice = advice_new("merge", RISK_SAME_CODE, EFFORT_REGROUPING);
    AUTO_RECOMPILES recompile_list recompiles = {0};
    double longest_s = 0;

    advice.change = merging->change;
    AUTO_FREE char *unblocking = merge_blockers_remove(&advisor->catalog, &merging->unguarded, &advice.change);
    judge_change(&advisor->catalog, &advice.change, &recompiles);
    /* The units come first, and then the other files that read an edited header. */
    for (size_t i = 0; i < recompiles.count && i < advice.change.unities.count; i++) {
        if (!recompile_compiled(&recompiles.at[i]))
            continue;
        add_savings(&advice, &advice.change.unities.at[i].members, &recompiles.at[i].after,
                    pace_of_machine(advisor));
        longest_s = fmax(longest_s, recompiles.at[i].after.cpu_s / pace_of_machine(advisor));
    }
    advice.is_measured = true;
    describe(advisor, &advice, longest_s);
    if (unblocking)
        advice_say(&advice, "%s", unblocking);
    advisor_offer(advisor, &advice);
}

static void advise(struct advisor *advisor)
{
    struct merging merging = {advisor, .change.claim = LEVEL_SAME_PROGRAM};

    merge_units_plan(&advisor->catalog, &advisor->catalog.compiles, &merging.open);
    if (advisor_may_spend(advisor, keep_what_fits(&merging), "compiling several files as one")) {
        advisor_take_all_time(advisor);
        pace_of_machine(advisor);
        for (int round = 0; round < MOST_MERGE_ROUNDS && merging.open.count; round++)
            try_round(&merging);
    }
    if (merging.first_doubt)
        advisor_note(advisor, "Some files can't be compiled as one: %s.", merging.first_doubt);
    if (merging.change.unities.count)
        conclude(&merging);
    merge_units_fini(&merging.open);
    free(merging.first_doubt);
    strings_fini(&merging.unguarded);
}

const struct advice_kind advise_merging = {"merge", promise, advise};

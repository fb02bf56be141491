/* The host compiler's optimising of what the source instantiates. Less of it leaves every kernel as it is. */
#include "search/fix.h"
#include "search/strategy.h"

static double gain(const struct search *search)
{
    const struct command *command = search->subject.command;
    double share = search_share_of(search, ROW_HOST);
    bool optimises = false;

    VEC_EACH (argument, &command->arguments)
        optimises |= among(command->words.at[argument->first], "-O2 -O3");
    return search->symptom.metric == METRIC_TIME && optimises && share >= HOST_SHARE ? share : 0;
}

static void run(struct trial *trial, void *plan)
{
    const struct search *search = trial->search;
    struct finding *finding = trial_add(trial, "host", 0);

    (void)plan;
    finding->is_only_advice = true;
    finding_say(finding, "The host compiler spends %s on this file's host code, beside its headers.",
                units_duration(profile_total(&search->profile, ROW_HOST).cpu_s).text);
    VEC_EACH (entry, &search->profile.rows.all) {
        const struct row *row = *entry;

        if (row->kind == ROW_TEMPLATE && !finding->places.count) {
            VEC_PUSH(&finding->places, row->place);
            finding_say(finding, "The costliest template that it compiles is %s.", row->name);
        }
    }
    if (!finding->places.count)
        VEC_PUSH(&finding->places, (struct place){search->subject.main_source, 1, 1, 1});
    finding_say(finding,
                "nvcc's -O is for the host code alone, so this file can take a lower one unless that is hot.");
    struct change change = change_of_variant((struct variant){.flags = "-O1"}, LEVEL_HINT);
    change_warn(&change, "This optimises the host code less, so that may be slower.");
    fix_propose(trial, finding, change);
}

const struct strategy strategy_host_code = {"trying the host code at -O1", 0, COST_ANY, gain, .run = run};

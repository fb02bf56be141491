/* The price of each architecture. The stages of the build itself have measured it. */
#include "advice/advisor.h"
#include "advice/overview.h"

#include <ctype.h>
#include <string.h>

static long number_of(const char *arch)
{
    return strtol(arch + strlen("sm_"), NULL, 10);
}

static bool has_machine_code(const struct command *command, const char *arch)
{
    return equals(targets_find(command, arch).real, arch);
}

/* The newest that has machine code, which a compile is taken to keep. */
static const struct architecture_cost *kept_of(const struct command *command, const architecture_list *own)
{
    const struct architecture_cost *kept = own->at;

    VEC_EACH (cost, own) {
        bool is_real = has_machine_code(command, cost->name), was_real = has_machine_code(command, kept->name);

        kept = is_real > was_real || (is_real == was_real && number_of(cost->name) > number_of(kept->name)) ? cost
                                                                                                            : kept;
    }
    return kept;
}

/* Whether its device code is also what another architecture is assembled from. */
static bool feeds_another(const struct command *command, const architecture_list *own, const char *arch)
{
    VEC_EACH (other, own)
        if (!equals(other->name, arch) && other->phase_s[PHASE_CICC] == 0 &&
            equals(targets_find(command, other->name).virtual, arch))
            return true;
    return false;
}

/* Whether what a -gencode makes is all for this architecture. */
static bool is_only_for(const char *value, const char *arch)
{
    const char *number = arch + strlen("sm_"), *at = strstr(value, "code=");
    bool names_it = false;

    while (at && (at = strchr(at, '_'))) {
        if (!starts_with(++at, number) || isalnum((unsigned char)at[strlen(number)]))
            return false;
        names_it = true;
    }
    return names_it;
}

static void add_options(const struct command *command, const char *arch, struct strings *options)
{
    VEC_EACH (argument, &command->arguments) {
        if (!equals(argument->name, "-gencode") || !is_only_for(argument->value, arch))
            continue;
        AUTO_FREE char *option = recipe_spelling(command, argument);
        strings_add_new(options, option);
    }
}

static void add_saving(struct advice *advice, const struct command *command, const struct compile *compile,
                       const char *arch, struct strings *options)
{
    architecture_list own = {0};

    overview_add_architectures(&own, compile);
    VEC_EACH (cost, &own) {
        if (!equals(cost->name, arch) || cost == kept_of(command, &own))
            continue;
        struct saving saving = {.compile = compile};
        bool is_shared = feeds_another(command, &own, arch);
        for (int i = 0; i < PHASE_COUNT; i++)
            saving.phase_s[i] = is_shared && i != PHASE_PTXAS ? 0 : cost->phase_s[i];
        VEC_PUSH(&advice->savings, saving);
        add_options(command, arch, options);
    }
    free(own.at);
}

static void advise_one(struct advisor *advisor, const architecture_list *all, const char *arch)
{
    struct advice advice = advice_new("architecture", RISK_TRADE, EFFORT_FLAGS);
    struct strings *options = &advice.change.remove_flags;
    AUTO_TEXT struct text prices = {0};
    bool is_real = false;

    VEC_EACH (compile, &advisor->catalog.compiles)
        add_saving(&advice, &(*compile)->command, *compile, arch, options);
    VEC_EACH (saving, &advice.savings)
        is_real |= has_machine_code(&saving->compile->command, arch);
    VEC_EACH (cost, all)
        text_printf(&prices, "%s%s %s", prices.length ? ", " : "", cost->name, units_duration(cost->cpu_s).text);
    advice.summary = xformat(is_real ? "Leave out %s where its GPUs aren't needed"
                                     : "Leave out the PTX for %s where it isn't needed",
                             arch);
    advice_say(&advice, "Each architecture has its own preprocessing, device compile and assembling: %s.",
               text_string(&prices));
    if (!options->count)
        advice_say(&advice, "No option asks for %s alone; name each architecture that you need with a -gencode.",
                   arch);
    change_ask_to_check(
        &advice.change,
        is_real ? "Check that nobody runs the program on %s, since it then has no machine code for those GPUs."
                : "Check that nobody needs the PTX for %s, since the program may then not run on GPUs that are "
                  "newer than its code.",
        arch);
    advice.arch = xstrdup(arch);
    advice.tried = advice.savings.count;
    advice.is_measured = true;
    advisor_offer(advisor, &advice);
}

static architecture_list list_all(const struct advisor *advisor)
{
    architecture_list all = {0};

    VEC_EACH (compile, &advisor->catalog.compiles)
        overview_add_architectures(&all, *compile);
    return all;
}

static void advise(struct advisor *advisor)
{
    architecture_list all = list_all(advisor);

    VEC_EACH (cost, &all)
        advise_one(advisor, &all, cost->name);
    free(all.at);
}

/* It takes no time, so it needn't have a share of the budget. */
static double promise(struct advisor *advisor)
{
    architecture_list all = list_all(advisor);

    free(all.at);
    return all.count > 1 ? advisor->least_s : 0;
}

const struct advice_kind advise_architectures = {"architecture", .promise = promise, .advise = advise};

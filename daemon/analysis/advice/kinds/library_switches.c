/* A macro by which a library leaves out headers that the project doesn't need. */
#include "source/library_switches.h"
#include "advice/pace.h"
#include "base/sentences.h"

#include <math.h>
#include <string.h>

/* Of the time for a compile's headers; no switch in the table was seen to save more. */
#define LIKELY_SHARE 0.15

/* In any configuration. `lead` must come right before the part. */
static bool has_any(struct catalog *catalog, const struct compile *compile, const char *lead, const char *parts)
{
    AUTO_STRINGS struct strings all = {0};

    strings_add_split(&all, parts ? parts : "", ' ');
    VEC_EACH (part, &all) {
        AUTO_FREE char *wanted = xformat("%s%s", lead, *part);

        if (catalog_has_text(catalog, compile, wanted, NULL))
            return true;
    }
    return false;
}

static bool is_defined(const struct compile *compile, const struct library_switch *entry)
{
    VEC_EACH (word, &compile->command.words)
        if (memmem(*word, strlen(*word), entry->definitions, strcspn(entry->definitions, " =")))
            return true;
    return false;
}

static double list_users(struct advisor *advisor, const struct library_switch *entry, compile_list *users)
{
    struct catalog *catalog = &advisor->catalog;
    double parsing_s = 0;

    VEC_EACH (compile, &catalog->compiles) {
        if (entry->effect == SWITCH_TRIMS_HEADERS && advisor_is_plain(*compile) && !is_defined(*compile, entry) &&
            (has_any(catalog, *compile, "<", entry->headers) || has_any(catalog, *compile, "\"", entry->headers)) &&
            !has_any(catalog, *compile, "", entry->unless)) {
            VEC_PUSH(users, *compile);
            parsing_s += compile_parsing_s(*compile);
        }
    }
    return parsing_s;
}

static double promise(struct advisor *advisor)
{
    double most_s = 0;

    for (size_t i = 0; i < LIBRARY_SWITCH_COUNT; i++) {
        AUTO_COMPILES compile_list users = {0};

        most_s = fmax(most_s, LIKELY_SHARE * list_users(advisor, &library_switches[i], &users));
    }
    return most_s;
}

/* The saving is about as large as the clock's noise, but the bytes that the preprocessor leaves are steady. */
struct weighing {
    const char *flags;
    double before, after;
};

static bool weigh(void *data, size_t index, struct opened *opened, void **state)
{
    struct weighing *weighing = data;
    double cpu_s = 10 + compile_cpu_s(opened->compile);
    const struct probe *before = subject_ask(opened->subject,
                                             (struct variant){DEPTH_PREPROCESS, .wants_output = true}, cpu_s),
                       *after = subject_ask(
                           opened->subject,
                           (struct variant){DEPTH_PREPROCESS, .flags = weighing->flags, .wants_output = true},
                           cpu_s);

    (void)index, (void)state;
    if (probe_compiled(before) && probe_compiled(after)) {
        weighing->before += (double)before->output.length;
        weighing->after += (double)after->output.length;
    }
    return before->has_ended && after->has_ended;
}

/* The share of the headers' text that the flags take out. */
static double share_of_text(struct advisor *advisor, const char *flags, const compile_list *users)
{
    struct weighing weighing = {.flags = flags};
    AUTO_COMPILES compile_list sample = {0};

    advisor_sample(advisor, users, &sample);
    batch_visit(advisor->prober, "trying a library's switch", &sample, weigh, &weighing, &advisor->trouble);
    return weighing.before > 0 ? 1 - weighing.after / weighing.before : 0;
}

static void estimate(struct advice *advice, const compile_list *users, double share)
{
    VEC_EACH (compile, users) {
        struct saving saving = {*compile, .peak_bytes = share * (*compile)->job.measured.peak_bytes};

        for (int i = 0; i < PHASE_COUNT; i++)
            saving.phase_s[i] =
                (*compile)->phase_s[i] * share * compile_parsing_s(*compile) / compile_cpu_s(*compile);
        VEC_PUSH(&advice->savings, saving);
    }
}

static void try_switch(struct advisor *advisor, const struct library_switch *entry, const compile_list *users)
{
    struct advice advice = advice_new("library_switch", RISK_SAME_CODE, EFFORT_FLAGS);
    AUTO_RECOMPILES recompile_list recompiles = {0};
    AUTO_STRINGS struct strings names = {0};
    AUTO_TEXT struct text flags = {0};

    strings_add_split(&names, entry->definitions, ' ');
    VEC_EACH (name, &names)
        text_printf(&flags, "%s-D%s", flags.length ? " " : "", *name);
    advice.change = change_of_variant((struct variant){.flags = flags.data}, LEVEL_SAME_PROGRAM);
    compiles_join(&advice.change.flagged, users);
    if (entry->check_first)
        change_ask_to_check(&advice.change, "%s", entry->check_first);
    double share = share_of_text(advisor, flags.data, users);
    estimate(&advice, users, share);
    advisor_prove(advisor, &advice, &recompiles);
    advice.is_measured = change_is_proven(&advice.change);
    advice.savings.count = advice.is_measured ? 0 : advice.savings.count;
    VEC_EACH (recompile, &recompiles) {
        const struct compile *compile = recompile->compile;

        if (advice.is_measured)
            advice_add_saving(
                &advice, compile, &recompile->after,
                pace_likeliest(advisor, recompile, share * compile_parsing_s(compile) / compile_cpu_s(compile)));
    }
    VEC_EACH (compile, users)
        advice_add_place(&advice, advisor_place_of(advisor, *compile));
    AUTO_FREE char *list = sentences_list(&names), *sources = compiles_name(users);
    advice.summary = xformat("Define %s", list);
    advice_say(&advice, "%s With the definition%s, %s parse%s %.0f%% less text.", entry->explanation,
               plural((long long)names.count), sources, users->count == 1 ? "s" : "", 100 * share);
    advisor_offer(advisor, &advice);
}

static void advise(struct advisor *advisor)
{
    for (size_t i = 0; i < LIBRARY_SWITCH_COUNT; i++) {
        AUTO_COMPILES compile_list users = {0};

        if (LIKELY_SHARE * list_users(advisor, &library_switches[i], &users) >= advisor->least_s &&
            advisor_may_spend(advisor, 0, "the libraries' switches"))
            try_switch(advisor, &library_switches[i], &users);
    }
}

const struct advice_kind advise_library_switches = {"library_switch", promise, advise, .is_certain = true,
                                                    .lowers_peak = true};

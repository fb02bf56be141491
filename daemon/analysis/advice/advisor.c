#include "advice/advisor.h"

#include "base/sentences.h"
#include "change/judge.h"

#include <math.h>
#include <string.h>

void advisor_init(struct advisor *advisor, struct prober *prober, struct build *build)
{
    *advisor = (struct advisor){prober, .build = build};
    catalog_init(&advisor->catalog, prober, build, NULL);
    advisor->cpu_s = compiles_cpu_s(&advisor->catalog.compiles);
    advisor->allowed_s =
        prober->question->names_budget ? INFINITY : fmax(LEAST_ALLOWED_S, ALLOWED_BUILDS * advisor->cpu_s);
}

void advisor_fini(struct advisor *advisor)
{
    VEC_EACH (advice, &advisor->advice)
        advice_fini(advice);
    free(advisor->advice.at);
    strings_fini(&advisor->notes);
    measurement_fini(&advisor->empty);
    catalog_fini(&advisor->catalog);
}

double advisor_least_s(const struct advisor *advisor)
{
    return fmax(LEAST_SAVING_S, LEAST_BUILD_SHARE * advisor->cpu_s);
}

static bool is_worthwhile(const struct advisor *advisor, const struct advice *advice)
{
    return advice_alone_s(advice) >= advisor_least_s(advisor) || advice->saves_wall_s > 0;
}

bool advisor_offer(struct advisor *advisor, struct advice *advice)
{
    bool is_kept = is_worthwhile(advisor, advice);

    if (is_kept)
        VEC_PUSH(&advisor->advice, *advice);
    else
        advice_fini(advice);
    return is_kept;
}

void advisor_note(struct advisor *advisor, const char *format, ...)
{
    AUTO_FREE char *note = NULL;
    va_list arguments;

    va_start(arguments, format);
    sentences_add(&note, format, arguments);
    va_end(arguments);
    strings_add_new(&advisor->notes, note);
}

void advisor_postpone(struct advisor *advisor, const char *format, ...)
{
    AUTO_FREE char *what = NULL;
    va_list arguments;

    va_start(arguments, format);
    sentences_add(&what, format, arguments);
    va_end(arguments);
    advisor->left_something = true;
    advisor_note(advisor, "Not tried yet: %s.", what);
}

bool advisor_may_spend(struct advisor *advisor, double cpu_s, const char *what)
{
    /* The most promising kind is tried whatever it takes, or a build with one slow file would get no advice. */
    bool may = !prober_is_over(advisor->prober) &&
               (advisor->prober->spent_cpu_s / fmax(1, advisor->pace) + cpu_s <= advisor->allowed_s ||
                !advisor->advice.count);

    if (!may)
        advisor_postpone(advisor, "%s", what);
    return may;
}

void advisor_sample(const struct advisor *advisor, const compile_list *compiles, compile_list *sample)
{
    size_t size = LEAST_SAMPLE + compiles->count / MOST_SAMPLE / 2, known = sample->count;

    size = size > MOST_SAMPLE ? MOST_SAMPLE : size > compiles->count ? compiles->count : size;
    for (; size > 0; size--) {
        sample->count = known;
        compiles_spread(compiles, size, sample);
        if (prober_has_time_for(advisor->prober, compiles_cpu_s(sample), size))
            return;
    }
}

bool advisor_sample_suffices(size_t tried, size_t count)
{
    return tried > 0 && (tried >= LEAST_SAMPLE || 2 * tried >= count);
}

bool advisor_has_time_to_prove(const struct advisor *advisor, double cpu_s, size_t count)
{
    struct prober to_the_end = *advisor->prober;

    prober_end_at(&to_the_end, INFINITY);
    return prober_has_time_for(&to_the_end, cpu_s, count);
}

void advisor_take_all_time(struct advisor *advisor)
{
    prober_end_at(advisor->prober, INFINITY);
}

void advisor_prove(struct advisor *advisor, struct advice *advice, recompile_list *recompiles)
{
    AUTO_REACH struct reach reach = {0};
    AUTO_FREE char *what = xformat("the proof of the %s change", advice->kind);

    if (advice->change.claim == LEVEL_UNPROVEN || !is_worthwhile(advisor, advice))
        return;
    reach_of_change(&advisor->catalog, &advice->change, &reach);
    double before_s = compiles_cpu_s(&reach.compiles);
    double cpu_s =
        judge_cost_s(&advice->change, &reach.compiles, fmax(0, 1 - advice_alone_s(advice) / fmax(before_s, 1e-9)));
    if (!advisor_has_time_to_prove(advisor, cpu_s, reach.compiles.count)) {
        advisor_postpone(advisor, "%s", what);
    } else if (advice->tried == reach.compiles.count || advisor_may_spend(advisor, cpu_s, what)) {
        advisor_take_all_time(advisor);
        judge_change(&advisor->catalog, &advice->change, recompiles);
    }
}

void advisor_time(struct advisor *advisor, const char *activity, const struct change *change,
                  const compile_list *compiles, recompile_list *recompiles)
{
    recompiles_run(advisor->prober, &(struct recompile_plan){activity, change, compiles, .form = FORM_USUAL},
                   recompiles);
}

static bool compile_nothing(void *empty, size_t index, struct opened *opened, void **state)
{
    const struct probe *probe = subject_ask_empty(opened->subject, DEPTH_WHOLE);

    (void)index, (void)state;
    if (probe_compiled(probe))
        measurement_copy_costs(empty, &probe->measured);
    return probe->has_ended;
}

const struct measurement *advisor_empty_compile(struct advisor *advisor)
{
    AUTO_COMPILES compile_list first = {0};

    VEC_EACH (compile, &advisor->catalog.compiles)
        if (advisor->empty.result != RESULT_OK && !first.count && advisor_is_plain(*compile))
            VEC_PUSH(&first, *compile);
    batch_visit(advisor->prober, "compiling an empty file", &first, compile_nothing, &advisor->empty,
                &advisor->trouble);
    return &advisor->empty;
}

bool advisor_is_plain(const struct compile *compile)
{
    return recipe_can_narrow(&(struct recipe){.command = compile->command}) &&
           among(compile->command.mode, "-c -dc -dw");
}

struct place advisor_place_of(struct advisor *advisor, const struct compile *compile)
{
    const struct source *source = catalog_source(&advisor->catalog, compile->job.source);
    int line = source ? source_find_include(source, FIRST_INCLUDE) : 0;

    line = line ? line : source && source->code_count ? token_at(source, 0)->line : 1;
    return (struct place){source, line, line, 1};
}

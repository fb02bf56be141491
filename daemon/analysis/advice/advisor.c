#include "advice/advisor.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void advisor_init(struct advisor *advisor, const struct build_question *question)
{
    *advisor = (struct advisor){.question = question};
    tasks_init(&advisor->tasks, question);
    catalog_init(&advisor->catalog, question->build, question->common->home->snapshots);
    advisor->cpu_s = compiles_cpu_s(&advisor->catalog.compiles);
    advisor->allowed_s = question->names_budget ? INFINITY : fmax(LEAST_ALLOWED_S, ALLOWED_BUILDS * advisor->cpu_s);
}

void advisor_fini(struct advisor *advisor)
{
    VEC_EACH (advice, &advisor->advice)
        advice_fini(advice);
    free(advisor->advice.at);
    strings_fini(&advisor->notes);
    measurement_fini(&advisor->floor);
    catalog_fini(&advisor->catalog);
}

double advisor_least_s(const struct advisor *advisor)
{
    return fmax(LEAST_SAVING_S, LEAST_BUILD_SHARE * advisor->cpu_s);
}

bool advisor_offer(struct advisor *advisor, struct advice *advice)
{
    bool is_worthwhile = advice_alone_s(advice) >= advisor_least_s(advisor) || advice->saves_wall_s > 0;

    if (is_worthwhile)
        VEC_PUSH(&advisor->advice, *advice);
    else
        advice_fini(advice);
    return is_worthwhile;
}

void advisor_note(struct advisor *advisor, const char *format, ...)
{
    char *note;
    va_list args;

    va_start(args, format);
    if (vasprintf(&note, format, args) >= 0)
        strings_add_owned(&advisor->notes, note);
    va_end(args);
}

bool advisor_may_spend(struct advisor *advisor, double cpu_s, const char *what)
{
    /* The most promising kind is tried whatever it takes, or a build with one slow file would get no advice. */
    bool may =
        !tasks_are_over(&advisor->tasks) &&
        (advisor->tasks.spent_s / fmax(1, advisor->pace) + cpu_s <= advisor->allowed_s || !advisor->advice.count);

    if (!may) {
        advisor->left_something = true;
        advisor_note(advisor, "Not tried yet: %s.", what);
    }
    return may;
}

void advisor_sample(const struct advisor *advisor, const compile_list *compiles, compile_list *sample)
{
    size_t size = LEAST_SAMPLE + compiles->count / MOST_SAMPLE / 2, known = sample->count;

    size = size > MOST_SAMPLE ? MOST_SAMPLE : size > compiles->count ? compiles->count : size;
    for (; size > 0; size--) {
        sample->count = known;
        compiles_spread(compiles, size, sample);
        if (tasks_would_fit(&advisor->tasks, compiles_cpu_s(sample), size))
            return;
    }
}

bool advisor_sample_suffices(size_t tried, size_t count)
{
    return tried > 0 && (tried >= LEAST_SAMPLE || 2 * tried >= count);
}

static double pace_of_one_compile(struct advisor *advisor)
{
    const compile_list *all = &advisor->catalog.compiles;
    AUTO_ATTEMPTS attempt_list attempts = {0};
    size_t index = all->count - 1;

    while (index > 1 && compile_cpu_s(all->at[index]) < LEAST_PACING_S)
        index--;
    attempts_run(&advisor->tasks, "timing the machine", &(struct change){0}, &(compile_list){all->at + index, 1, 1},
                 &attempts);
    return attempt_compiled(attempts.at) ? attempts.at->after.cpu_s / compile_cpu_s(all->at[index]) : 1;
}

static json_t *preprocess(const struct question *question, const struct compile *compile, const void *data,
                          struct error *err)
{
    struct subject subject;
    json_t *result = NULL;

    (void)data;
    if (subject_init(&subject, question, err) == 0) {
        struct probe *probe =
            subject_ask(&subject, (struct variant){.depth = DEPTH_PREPROCESS}, 10 + compile_cpu_s(compile));

        result = attempt_measurement_json(&prober_wait(&subject.prober, probe)->measured);
    }
    subject_fini(&subject);
    return result;
}

/* NAN when the preprocessor is too quick to tell. */
static double pace_of_preprocessing(struct advisor *advisor)
{
    AUTO_COMPILES compile_list telling = {0}, sample = {0};
    double now_s = 0, then_s = 0;

    VEC_EACH (compile, &advisor->catalog.compiles)
        if (advisor_is_plain(advisor, *compile) && compile_one_preprocessing_s(*compile) >= LEAST_PREPROCESSING_S)
            VEC_PUSH(&telling, *compile);
    advisor_sample(advisor, &telling, &sample);
    json_auto_t *results = tasks_collect(
        &advisor->tasks, &(struct task_plan){.activity = "timing the machine", .run = preprocess}, &sample);
    JSON_EACH (result, results) {
        if (equals(json_get_string(result, "outcome"), "ok")) {
            now_s += json_get_number(result, "cpu_s");
            then_s += compile_one_preprocessing_s(sample.at[result_index]);
        }
    }
    return then_s > 0 ? now_s / then_s : NAN;
}

static bool is_steady(double pace)
{
    return !(pace > 0) || fabs(log(pace)) <= STEADY_PACE;
}

/* Either reading may have met a busy or a quiet moment, then or now, so only what both show is believed. */
double advisor_pace(struct advisor *advisor)
{
    if (advisor->pace > 0)
        return advisor->pace;
    double brief = pace_of_preprocessing(advisor),
           whole = isnan(brief) || !is_steady(brief) ? pace_of_one_compile(advisor) : 1;
    double pace = isnan(brief) ? whole : brief > 1 ? fmax(1, fmin(brief, whole)) : fmin(1, fmax(brief, whole));
    advisor->pace = is_steady(pace) ? 1 : pace;
    return advisor->pace;
}

static json_t *compile_nothing(const struct question *question, const struct compile *compile, const void *data,
                               struct error *err)
{
    struct subject subject;
    json_t *result = subject_init(&subject, question, err) < 0
                         ? NULL
                         : attempt_measurement_json(
                               &prober_wait(&subject.prober, subject_ask_empty(&subject, DEPTH_WHOLE))->measured);

    (void)compile, (void)data;
    subject_fini(&subject);
    return result;
}

const struct measurement *advisor_floor(struct advisor *advisor)
{
    AUTO_COMPILES compile_list first = {0};

    if (advisor->floor.result == RESULT_OK)
        return &advisor->floor;
    VEC_EACH (compile, &advisor->catalog.compiles)
        if (!first.count && advisor_is_plain(advisor, *compile))
            VEC_PUSH(&first, *compile);
    json_auto_t *results =
        tasks_collect(&advisor->tasks,
                      &(struct task_plan){.activity = "compiling an empty file", .run = compile_nothing}, &first);
    measurement_fini(&advisor->floor);
    measurement_read(&advisor->floor, json_array_get(results, 0));
    return &advisor->floor;
}

bool advisor_is_plain(const struct advisor *advisor, const struct compile *compile)
{
    const struct command *command = catalog_command(&advisor->catalog, compile);

    return recipe_can_narrow(&(struct recipe){.command = *command}) && among(command->mode, "-c -dc -dw");
}

struct place advisor_place_of(struct advisor *advisor, const struct compile *compile)
{
    const struct source *source = catalog_source(&advisor->catalog, compile->job.source);
    int line = source ? catalog_first_include(source) : 0;

    line = line ? line : source && source->code_count ? token_at(source, 0)->line : 1;
    return (struct place){source, line, line, 1};
}

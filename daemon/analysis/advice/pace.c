#include "advice/pace.h"

#include <math.h>

static double pace_of_one_compile(struct advisor *advisor)
{
    const compile_list *all = &advisor->catalog.compiles;
    AUTO_RECOMPILES recompile_list again = {0};
    size_t index = all->count - 1;

    while (index > 1 && compile_cpu_s(all->at[index]) < LEAST_PACING_S)
        index--;
    advisor_time(advisor, "timing the machine", &(struct change){0}, &(compile_list){all->at + index, 1, 1},
                 &again);
    return recompile_compiled(again.at) ? again.at->after.cpu_s / compile_cpu_s(all->at[index]) : 1;
}

struct timings {
    double now_s, then_s;
};

static bool time_preprocessing(void *data, size_t index, struct opened *opened, void **state)
{
    struct timings *timings = data;
    const struct probe *probe = subject_ask(opened->subject, (struct variant){.depth = DEPTH_PREPROCESS},
                                            10 + compile_cpu_s(opened->compile));

    (void)index, (void)state;
    if (probe_compiled(probe)) {
        timings->now_s += probe->measured.cpu_s;
        timings->then_s += compile_one_preprocessing_s(opened->compile);
    }
    return probe->has_ended;
}

/* NAN when the preprocessor is too quick to tell. */
static double pace_of_preprocessing(struct advisor *advisor)
{
    AUTO_COMPILES compile_list telling = {0}, sample = {0};
    struct timings timings = {0};

    VEC_EACH (compile, &advisor->catalog.compiles)
        if (advisor_is_plain(*compile) && compile_one_preprocessing_s(*compile) >= LEAST_PREPROCESSING_S)
            VEC_PUSH(&telling, *compile);
    advisor_sample(advisor, &telling, &sample);
    batch_visit(advisor->prober, "timing the machine", &sample, time_preprocessing, &timings, &advisor->trouble);
    return timings.then_s > 0 ? timings.now_s / timings.then_s : NAN;
}

bool pace_is_steady(double pace)
{
    return !(pace > 0) || fabs(log(pace)) <= STEADY_PACE;
}

/* Either reading may have met a busy or a quiet moment, then or now, so only what both show is believed. */
double pace_of_machine(struct advisor *advisor)
{
    if (advisor->pace > 0)
        return advisor->pace;
    double brief = pace_of_preprocessing(advisor),
           whole = isnan(brief) || !pace_is_steady(brief) ? pace_of_one_compile(advisor) : 1;
    double pace = isnan(brief) ? whole : brief > 1 ? fmax(1, fmin(brief, whole)) : fmin(1, fmax(brief, whole));
    advisor->pace = pace_is_steady(pace) ? 1 : pace;
    return advisor->pace;
}

double pace_of_recompile(struct advisor *advisor, const struct recompile *recompile)
{
    if (recompile->front_ratio <= 0)
        return pace_of_machine(advisor);
    return pace_is_steady(recompile->front_ratio) ? 1 : recompile->front_ratio;
}

/*
 * Headers often save a fifth, which is also what a change in the machine's load does. So of the saving at the
 * present pace, the one at the build's, and the plan's, the middle one counts.
 */
double pace_likeliest(struct advisor *advisor, const struct recompile *recompile, double share)
{
    double planned = recompile->after.cpu_s / fmax(1e-3, (1 - share) * compile_cpu_s(recompile->compile));
    double pace = pace_of_recompile(advisor, recompile);

    return fmax(fmin(1, pace), fmin(fmax(1, pace), planned));
}

#include "advice/advice.h"

#include "base/sentences.h"
#include "search/answer.h"

#include <math.h>

enum { MOST_ADVICE_PLACES = 32 };

struct advice advice_new(const char *kind, enum risk risk, enum effort effort)
{
    return (struct advice){.kind = xstrdup(kind), .places = json_array(), .risk = risk, .effort = effort};
}

void advice_say(struct advice *advice, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    sentences_add(&advice->explanation, format, arguments);
    va_end(arguments);
}

json_t *advice_place_json(struct place place)
{
    return answer_place_named(place, place.source->path);
}

void advice_add_place_json(struct advice *advice, json_t *place)
{
    JSON_EACH (known, advice->places)
        if (json_equal(known, place))
            return;
    if (json_array_size(advice->places) < MOST_ADVICE_PLACES)
        json_array_append(advice->places, place);
}

void advice_add_place(struct advice *advice, struct place place)
{
    json_auto_t *json = place.source ? advice_place_json(place) : NULL;

    if (json)
        advice_add_place_json(advice, json);
}

void advice_add_saving(struct advice *advice, const struct compile *compile, const struct measurement *after,
                       double pace)
{
    struct saving saving = {compile, .peak_bytes = compile->job.measured.peak_bytes - after->peak_bytes};

    compile_divide_into_phases(after, saving.phase_s);
    for (int i = 0; i < PHASE_COUNT; i++)
        saving.phase_s[i] = compile->phase_s[i] - saving.phase_s[i] / pace;
    VEC_PUSH(&advice->savings, saving);
    advice->tried++;
}

void advice_extrapolate(struct advice *advice, const compile_list *compiles)
{
    double saved_s[PHASE_COUNT] = {0}, cost_s[PHASE_COUNT] = {0}, saved_bytes = 0, peak_bytes = 0;
    AUTO_COMPILES compile_list known = {0};

    VEC_EACH (saving, &advice->savings) {
        VEC_PUSH(&known, saving->compile);
        saved_bytes += saving->peak_bytes;
        peak_bytes += saving->compile->job.measured.peak_bytes;
        for (int i = 0; i < PHASE_COUNT; i++) {
            saved_s[i] += saving->phase_s[i];
            cost_s[i] += saving->compile->phase_s[i];
        }
    }
    VEC_EACH (compile, compiles) {
        struct saving saving = {*compile, .peak_bytes = (*compile)->job.measured.peak_bytes * saved_bytes /
                                                        fmax(1, peak_bytes)};

        for (int i = 0; i < PHASE_COUNT; i++)
            saving.phase_s[i] = cost_s[i] > 0 ? (*compile)->phase_s[i] * saved_s[i] / cost_s[i] : 0;
        if (!compiles_hold(&known, *compile))
            VEC_PUSH(&advice->savings, saving);
    }
}

double saving_total_s(const struct saving *saving)
{
    double total_s = 0;

    for (int i = 0; i < PHASE_COUNT; i++)
        total_s += saving->phase_s[i];
    return total_s;
}

double advice_alone_s(const struct advice *advice)
{
    double total_s = 0;

    VEC_EACH (saving, &advice->savings)
        total_s += saving_total_s(saving);
    return total_s;
}

double advice_peak_saving(const struct advice *advice)
{
    const struct saving *largest = advice->savings.at;

    VEC_EACH (saving, &advice->savings)
        largest =
            saving->compile->job.measured.peak_bytes > largest->compile->job.measured.peak_bytes ? saving : largest;
    return advice->savings.count ? largest->peak_bytes : 0;
}

bool advice_is_suggestion(const struct advice *advice)
{
    return !change_is_empty(&advice->change) && !change_is_proven(&advice->change);
}

void advice_fini(struct advice *advice)
{
    free(advice->kind);
    free(advice->summary);
    free(advice->explanation);
    free(advice->arch);
    strings_fini(&advice->new_sources);
    json_decref(advice->places);
    json_decref(advice->verification);

    change_fini(&advice->change);
    free(advice->savings.at);
}

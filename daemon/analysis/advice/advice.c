#include "advice/advice.h"

#include "base/path.h"
#include "search/answer.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_NAMED = 3, MOST_ADVICE_PLACES = 32 };

struct advice advice_new(const char *kind, enum advice_risk risk, enum advice_effort effort)
{
    return (struct advice){.kind = xstrdup(kind), .places = json_array(), .risk = risk, .effort = effort};
}

void advice_say(struct advice *advice, const char *format, ...)
{
    char *sentence;
    va_list args;

    va_start(args, format);
    if (vasprintf(&sentence, format, args) >= 0) {
        text_printf(&advice->explanation, "%s%s", advice->explanation.length ? " " : "", sentence);
        free(sentence);
    }
    va_end(args);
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

void advice_set_fix(struct advice *advice, const char *key, json_t *value)
{
    advice->has_fix = true;
    advice->fix_details = advice->fix_details ? advice->fix_details : json_object();
    json_object_set_new(advice->fix_details, key, value);
}

json_t *advice_sources_json(const compile_list *compiles)
{
    json_t *sources = json_array();

    VEC_EACH (compile, compiles)
        json_array_append_new(sources, json_of_string((*compile)->job.source));
    return sources;
}

void advice_set_flags(struct advice *advice, const char *flags, const compile_list *compiles)
{
    AUTO_STRINGS struct strings words = {0};

    strings_add_split(&words, flags, ' ');
    advice_set_fix(advice, "flags", json_of_strings(words.at));
    advice_set_fix(advice, "sources", advice_sources_json(compiles));
}

void advice_add_attempt(struct advice *advice, const struct attempt *attempt, double pace)
{
    struct saving saving = {.compile = attempt->compile};

    build_phases(&attempt->after, saving.phase_s);
    for (int i = 0; i < PHASE_COUNT; i++)
        saving.phase_s[i] = attempt->compile->phase_s[i] - saving.phase_s[i] / pace;
    VEC_PUSH(&advice->savings, saving);
    advice->tried++;
}

void advice_extrapolate(struct advice *advice, const compile_list *compiles)
{
    double saved_s[PHASE_COUNT] = {0}, cost_s[PHASE_COUNT] = {0};
    AUTO_COMPILES compile_list known = {0};

    VEC_EACH (saving, &advice->savings) {
        VEC_PUSH(&known, saving->compile);
        for (int i = 0; i < PHASE_COUNT; i++) {
            saved_s[i] += saving->phase_s[i];
            cost_s[i] += saving->compile->phase_s[i];
        }
    }
    VEC_EACH (compile, compiles) {
        struct saving saving = {.compile = *compile};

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

void advice_fini(struct advice *advice)
{
    free(advice->kind);
    free(advice->summary);
    free(advice->warning);
    text_fini(&advice->explanation);
    json_decref(advice->places);
    json_decref(advice->fix_details);
    change_fini(&advice->change);
    free(advice->savings.at);
}

char *advice_list_names(const struct strings *names)
{
    size_t named = names->count > MOST_NAMED + 1 ? MOST_NAMED : names->count;
    struct text list = {0};

    for (size_t i = 0; i < named; i++)
        text_printf(&list, "%s%s", !i ? "" : i + 1 == names->count ? " and " : ", ", names->at[i]);
    if (named < names->count)
        text_printf(&list, " and %zu more", names->count - named);
    return text_take(&list);
}

char *advice_list_sources(const compile_list *compiles)
{
    AUTO_STRINGS struct strings names = {0};

    VEC_EACH (compile, compiles)
        strings_add(&names, path_base((*compile)->job.source));
    return advice_list_names(&names);
}

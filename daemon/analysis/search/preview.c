#include "search/preview.h"

#include "nvcc/demangle.h"
#include "profile/profile_answer.h"
#include "search/answer.h"

/* Takes `value`. */
static void show(const struct subject *subject, const char *key, json_t *value)
{
    subject->question->preview(json_pack("{s:o,s:o}", key, value, "cwd", json_of_string(subject->command->cwd)));
}

/* By the name of their template. */
static json_t *kernels_json(const struct measurement *compile)
{
    json_t *templates = json_object();

    VEC_EACH (kernel, &compile->kernels) {
        AUTO_FREE char *full = demangle(kernel->symbol);
        AUTO_FREE char *name = demangle_template(full);
        const json_t *known = json_object_get(templates, name);

        json_object_set_new(templates, name,
                            json_pack("{s:I,s:I}", "count", json_get_integer(known, "count") + 1, "code_bytes",
                                      json_get_integer(known, "code_bytes") + kernel->code_bytes));
    }
    return templates;
}

void preview_compile(const struct subject *subject, const struct measurement *compile)
{
    bool is_of_interest = compile->cpu_s >= NOTABLE_CPU_S || among(subject->question->metric, "time memory");

    if (!measurement_is_of_compiler(compile) || !is_of_interest)
        return;
    json_t *json = profile_json(&(struct profile){.compile = compile}, subject);
    json_object_set_new(json, "kernels", kernels_json(compile));
    show(subject, "compile", json);
}

void preview_profile(struct search *search)
{
    if (search->shown < SHOWN_PROFILE && search->profile.compile) {
        search->shown = SHOWN_PROFILE;
        show(&search->subject, "profile", profile_json(&search->profile, &search->subject));
    }
}

static void show_place(const struct subject *subject, const char *key, struct place place, const char *kind)
{
    json_t *json = answer_place(subject, place);

    json_object_set_new(json, "kind", json_string(kind));
    show(subject, key, json);
}

void preview_suspect(struct search *search, const struct site *site)
{
    if (search->shown < SHOWN_SUSPECT) {
        search->shown = SHOWN_SUSPECT;
        show_place(&search->subject, "suspect", node_place(site->node->source, site->first, site->last),
                   site_label(site));
    }
}

void preview_cause(struct search *search, const struct finding *finding)
{
    if (search->shown < SHOWN_CAUSE && finding->places.count) {
        search->shown = SHOWN_CAUSE;
        show_place(&search->subject, "cause", finding->places.at[0], finding->kind);
    }
}

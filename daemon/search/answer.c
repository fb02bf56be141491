#include "search/answer.h"

#include "base/clock.h"
#include "nvcc/demangle.h"
#include "search/fix.h"
#include "search/origin.h"
#include "source/patch.h"

#include <string.h>

enum { MOST_COSTLIEST = 8 };

static json_t *kernel_figure(enum metric metric, const json_t *record, const char *key)
{
    return json_incref(json_object_get(symptom_worst_kernel(metric, record), key));
}

json_t *answer_figures(const json_t *record)
{
    json_t *figures = json_pack("{s:O?,s:O?,s:b}", "cpu_s", json_object_get(record, "cpu_s"), "peak_bytes",
                                json_object_get(record, "peak_bytes"), "stopped",
                                outcome_is_limit(json_get_string(record, "outcome")));
    bool has_kernels = json_array_size(json_object_get(record, "kernels"));

    json_object_update_new(
        figures,
        json_pack("{s:o?,s:o?,s:o?,s:o}", "registers", kernel_figure(METRIC_REGISTERS, record, "registers"),
                  "spill_count", kernel_figure(METRIC_SPILLS, record, "spill_count"), "stack_bytes",
                  kernel_figure(METRIC_SPILLS, record, "stack_bytes"), "code_bytes",
                  json_of_known(has_kernels ? (int64_t)symptom_figure(METRIC_CODE, record, NULL) : -1)));
    return figures;
}

void answer_add_change(const struct subject *subject, const struct variant *variant, json_t *object)
{
    AUTO_FREE char *folder = patch_folder(&variant->edits, subject->command.cwd, NAMES_BEHIND_LINKS);
    AUTO_FREE char *patch = variant->edits.count ? patch_text(&variant->edits, folder, NAMES_BEHIND_LINKS) : NULL;
    AUTO_STRINGS struct strings flags = {0};

    strings_add_split(&flags, variant->flags ? variant->flags : "", ' ');
    json_object_update_new(object,
                           json_pack("{s:o,s:o,s:o}", "patch", json_of_string(patch), "patch_dir",
                                     json_of_string(patch ? folder : NULL), "flags", json_of_strings(flags.at)));
}

static bool fits(const struct limits *limits, const json_t *record)
{
    double cpu_s = json_get_number(record, "cpu_s");

    return (!limits->memory_bytes || json_get_integer(record, "peak_bytes") <= limits->memory_bytes) &&
           (limits->cpu_s <= 0 || cpu_s <= limits->cpu_s) && (limits->wall_s <= 0 || cpu_s <= limits->wall_s);
}

static json_t *fix_json(const struct search *search, const struct finding *finding, const struct fix *found)
{
    const struct probe *confirmed = found->probe;
    const char *flags = confirmed->variant.flags;
    AUTO_FREE char *warning = fix_warning(search, finding, found);
    json_t *fix = json_object();

    answer_add_change(&search->subject, &confirmed->variant, fix);
    json_object_update_new(fix, json_pack("{s:o,s:o,s:b,s:b,s:s?}", "before", answer_figures(search->baseline),
                                          "after", answer_figures(confirmed->record), "fits_limits",
                                          fits(&search->subject.job_limits, confirmed->record), "changes_numerics",
                                          fix_changes_numerics(flags), "warning", warning));
    json_object_set(fix, "verify", found->verification ? found->verification : json_null());
    return fix;
}

static json_t *cause_json(const struct search *search, const struct finding *finding)
{
    const struct site *first = finding->sites.count ? finding->sites.at : NULL;
    AUTO_TEXT struct text explanation = {0};
    json_t *places = json_array(), *other_fixes = json_array();

    VEC_EACH (site, &finding->sites) {
        AUTO_FREE char *sentence = site->kind->explain(&search->subject.program, site);

        json_array_append_new(places, origin_place(search, site->node->source, site->first, site->last));
        if (!strstr(text_string(&explanation), sentence))
            text_printf(&explanation, "%s%s", explanation.length ? " " : "", sentence);
    }
    if (finding->sites.count > 1)
        text_printf(&explanation, " %s needed: changing fewer leaves much of the cost.",
                    finding->sites.count == 2 ? "Both places are" : "All of these places are");
    for (size_t i = 1; i < finding->fixes.count; i++)
        json_array_append_new(other_fixes, fix_json(search, finding, &finding->fixes.at[i]));
    if (!first) {
        AUTO_FREE char *name = demangle(search->kernel);

        text_printf(&explanation,
                    "The link is cheap without the kernel %s and what only it calls. To get lines, compile the "
                    "objects through ptxwatch and ask again.",
                    name);
    }
    return json_pack("{s:o,s:s,s:o,s:o,s:o,s:o}", "places", places, "kind",
                     !first               ? "link"
                     : first->kind->label ? first->kind->label(first)
                                          : first->kind->name,
                     "explanation", json_of_string(explanation.data), "chain",
                     first ? origin_chain(search, first) : json_array(), "fix",
                     finding->fixes.count ? fix_json(search, finding, finding->fixes.at) : json_null(),
                     "other_fixes", other_fixes);
}

static int by_own_weight(const void *first, const void *second)
{
    double a = (*(struct node *const *)first)->own_weight, b = (*(struct node *const *)second)->own_weight;

    return (a < b) - (a > b);
}

/* The functions whose own lines make the most code. */
static json_t *costliest_json(struct search *search)
{
    VEC(struct node *) functions = {0};
    json_t *list = json_array();

    if (!search->subject.is_parsed || search->is_front_end)
        return list;
    search_weigh(search, false);
    VEC_EACH (node, &search->subject.program.nodes)
        if ((*node)->kind == NODE_FUNCTION && (*node)->own_weight > 0)
            VEC_PUSH(&functions, *node);
    VEC_SORT(&functions, by_own_weight);
    for (size_t i = 0; i < functions.count && i < MOST_COSTLIEST; i++) {
        const struct node *function = functions.at[i];
        json_t *entry = origin_place(search, function->source, function->first, function->last);
        AUTO_FREE char *name = node_name(function);

        json_object_del(entry, "lines");
        json_object_set_new(entry, "name", json_of_string(name));
        json_object_set_new(entry, "share", json_of_seconds(function->own_weight / search->total_weight));
        json_array_append_new(list, entry);
    }
    free(functions.at);
    return list;
}

json_t *answer_build(struct search *search, const char *verdict, const char *summary)
{
    const struct subject *subject = &search->subject;
    bool is_healthy = equals(verdict, "healthy"), is_found = equals(verdict, "found");
    AUTO_FREE char *kernel = search->kernel && !is_healthy ? demangle(search->kernel) : NULL;
    json_t *causes = json_array();

    VEC_EACH (finding, &search->findings)
        json_array_append_new(causes, cause_json(search, finding));
    json_t *answer = json_pack(
        "{s:s,s:s?,s:o,s:o,s:o,s:i,s:o,s:o}", "verdict", verdict, "metric",
        symptom_metric_name(search->symptom.metric), "stage", json_of_string(is_healthy ? NULL : search->stage),
        "arch", json_of_string(is_healthy ? NULL : subject->arch), "kernel", json_of_string(kernel), "probes",
        subject->prober.compiled_count, "summary", json_of_string(summary), "causes", causes);
    json_object_update_new(answer,
                           json_pack("{s:n,s:n,s:o,s:o,s:o,s:O?,s:o,s:o,s:o,s:b}", "sink", "trigger", "costliest",
                                     is_healthy || is_found ? json_array() : costliest_json(search), "before",
                                     search->baseline ? answer_figures(search->baseline) : json_null(), "message",
                                     json_of_string(search->symptom.failure.message), "job_id",
                                     json_object_get(subject->question->job, "id"), "source",
                                     json_of_string(subject->main_source ? subject->main_source->path : NULL),
                                     "cwd", json_of_string(subject->command.cwd), "elapsed_s",
                                     json_of_seconds(clock_steady_s() - subject->prober.started_at), "complete",
                                     !subject->prober.halted && !equals(verdict, "inconclusive")));
    if (search->symptom.failure.kind == FAILURE_OLIMIT)
        json_object_set_new(answer, "olimit", diagnostics_olimit_json(search->symptom.failure.message));
    return answer;
}

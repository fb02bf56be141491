#include "search/symptom.h"

#include "base/units.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define NOTABLE_MEMORY_BYTES GIB
#define NOTABLE_CPU_S 3.0
#define BYTES_PER_SPILL 4

static const char *const metric_names[] = {
    [METRIC_TIME] = "time",           [METRIC_MEMORY] = "memory", [METRIC_SPILLS] = "spills",
    [METRIC_REGISTERS] = "registers", [METRIC_CODE] = "code",     [METRIC_ERROR] = "error",
};

const char *symptom_metric_name(enum metric metric)
{
    return metric_names[metric];
}

int symptom_init(struct symptom *symptom, const json_t *params, struct error *err)
{
    const json_t *metric = json_get_present(params, "metric");
    AUTO_FREE char *pattern = json_get_bytes(params, "match");
    char reason[128];

    *symptom = (struct symptom){0};
    for (size_t i = 0; i < COUNT(metric_names); i++)
        if (equals(metric_names[i], json_string_value(metric)))
            symptom->metric = (enum metric)i;
    if (metric && symptom->metric == METRIC_NONE)
        return error_set(err, -EINVAL, "--metric is one of time, memory, spills, registers, code and error");
    if (!pattern)
        return 0;
    if (metric && symptom->metric != METRIC_ERROR)
        return error_set(err, -EINVAL, "--match looks for a message, so it goes with --metric error or with none");
    int problem = regcomp(&symptom->pattern, pattern, REG_EXTENDED | REG_NEWLINE);
    if (problem) {
        regerror(problem, &symptom->pattern, reason, sizeof(reason));
        return error_set(err, -EINVAL, "--match takes a POSIX extended regular expression: %s", reason);
    }
    symptom->has_pattern = true;
    symptom->metric = METRIC_ERROR;
    return 0;
}

static void find_failure(const struct symptom *symptom, const char *messages, struct failure *failure)
{
    regmatch_t match;

    *failure = (struct failure){0};
    if (!symptom->has_pattern) {
        diagnostics_find_failure(messages, failure);
    } else if (regexec(&symptom->pattern, messages, 1, &match, 0) == 0) {
        const char *line = messages + match.rm_so;

        while (line > messages && line[-1] != '\n')
            line--;
        diagnostics_read_line(line, strcspn(line, "\n"), failure);
    }
}

/* Where the toolkit doesn't mark spills, any use of the stack may be one. */
static bool has_spills(const json_t *record)
{
    JSON_EACH (kernel, json_object_get(record, "kernels"))
        if (json_get_integer(kernel, json_get_present(kernel, "spill_count") ? "spill_count" : "stack_bytes") > 0)
            return true;
    return false;
}

void symptom_diagnose(struct symptom *symptom, const json_t *record, const char *messages)
{
    const char *outcome = json_get_string(record, "outcome");
    bool failed = among(outcome, "error crashed");

    diagnostics_fini(&symptom->failure);
    find_failure(symptom, messages, &symptom->failure);
    if (!symptom->has_pattern && !failed && symptom->failure.kind != FAILURE_OLIMIT)
        diagnostics_fini(&symptom->failure);
    if (!symptom->has_pattern && failed &&
        symptom->failure.kind == FAILURE_NONE) { /* It died without a word that we know. */
        diagnostics_read_line(messages, strcspn(messages, "\n"), &symptom->failure);
        symptom->failure.kind = FAILURE_CRASH;
    }
    if (symptom->metric != METRIC_NONE)
        return;
    if (symptom->failure.kind != FAILURE_NONE)
        symptom->metric = METRIC_ERROR;
    else if (outcome_is_limit(outcome) && !json_get_bool(record, "stopped_by_search"))
        symptom->metric = equals(outcome, "memory_limit") ? METRIC_MEMORY : METRIC_TIME;
    else if (json_get_integer(record, "peak_bytes") > NOTABLE_MEMORY_BYTES || equals(outcome, "memory_limit"))
        symptom->metric = METRIC_MEMORY;
    else if (json_get_number(record, "cpu_s") > NOTABLE_CPU_S || outcome_is_limit(outcome))
        symptom->metric = METRIC_TIME;
    else if (has_spills(record))
        symptom->metric = METRIC_SPILLS;
}

bool symptom_shows(const struct symptom *symptom, const char *messages)
{
    struct failure failure;

    find_failure(symptom, messages, &failure);
    bool shows =
        failure.kind != FAILURE_NONE && (symptom->has_pattern || diagnostics_alike(&symptom->failure, &failure));
    diagnostics_fini(&failure);
    return shows;
}

/* Moving an array from registers to the stack ends its spills and cures nothing, so both count. */
static double kernel_figure(enum metric metric, const json_t *kernel)
{
    if (metric == METRIC_SPILLS)
        return json_get_number(kernel, "stack_bytes") + BYTES_PER_SPILL * json_get_number(kernel, "spill_count");
    return json_get_number(kernel, metric == METRIC_REGISTERS ? "registers" : "code_bytes");
}

double symptom_figure(enum metric metric, const json_t *record, const char *arch)
{
    const json_t *kernels = json_object_get(record, "kernels");
    double figure = 0;

    if (metric == METRIC_TIME || metric == METRIC_MEMORY)
        return json_get_number(record, metric == METRIC_TIME ? "cpu_s" : "peak_bytes");
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);

        if (!arch || equals(arch, json_get_string(kernel, "arch")))
            figure = metric == METRIC_REGISTERS ? fmax(figure, kernel_figure(metric, kernel))
                                                : figure + kernel_figure(metric, kernel);
    }
    return figure;
}

const json_t *symptom_worst_kernel(enum metric metric, const json_t *record)
{
    const json_t *kernels = json_object_get(record, "kernels"), *worst = NULL;

    for (size_t i = 0; i < json_array_size(kernels); i++)
        if (!worst || kernel_figure(metric, json_array_get(kernels, i)) > kernel_figure(metric, worst))
            worst = json_array_get(kernels, i);
    return worst;
}

double symptom_cost(const struct symptom *symptom, const struct probe *probe, const char *arch)
{
    enum metric metric = symptom->metric;

    if (metric == METRIC_ERROR && probe->messages && symptom_shows(symptom, probe->messages))
        return 1;
    if ((metric == METRIC_TIME && probe->state == PROBE_OVER_TIME) ||
        (metric == METRIC_MEMORY && probe->state == PROBE_OVER_MEMORY))
        return INFINITY;
    if (probe->state != PROBE_COMPILED)
        return NAN;
    return metric == METRIC_ERROR ? 0 : symptom_figure(metric, probe->record, arch);
}

void symptom_fini(struct symptom *symptom)
{
    diagnostics_fini(&symptom->failure);
    if (symptom->has_pattern)
        regfree(&symptom->pattern);
}

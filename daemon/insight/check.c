#include "insight/check.h"

#include "base/path.h"
#include "base/units.h"
#include "insight/baseline.h"
#include "insight/definitions.h"
#include "insight/pairing.h"
#include "insight/renames.h"
#include "nvcc/registers.h"

#include <stdarg.h>

enum rule { SPILLS, OCCUPANCY, CODE, MEMORY, TIME, OUTCOME, RULE_COUNT };

/* A figure may grow by its tolerance, a share of the baseline's; growth within the slack is never a finding. */
static const struct {
    const char *name;
    double tolerance, slack;
} rules[] = {
    [SPILLS] = {"spills", 0, 0},     [OCCUPANCY] = {"occupancy", 0, 0}, [CODE] = {"code", 0.10, 512},
    [MEMORY] = {"memory", 0.20, 16}, [TIME] = {"time", 0.50, 1},        [OUTCOME] = {"outcome", 0, 0},
};

/* The same compile takes up to 3.5 times the CPU time on a busy machine. */
#define BEYOND_NOISE 4.0
#define STEADY_GROWTH 1.05

struct check {
    double tolerances[RULE_COUNT];
    bool time_is_chosen;
    json_t *findings;
    const json_t *compile;
};

PRINTF_LIKE(6)
static void find(struct check *check, enum rule rule, const json_t *kernel, const json_t *before,
                 const json_t *after, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    json_t *finding =
        json_pack("{s:s,s:n,s:n,s:i,s:O?,s:O?,s:o}", "rule", rules[rule].name, "kernel", "arch", "line", 1,
                  "before", before, "after", after, "message", json_vsprintf(format, args));
    va_end(args);
    json_copy_keys(finding, kernel, "kernel arch");
    json_copy_keys(finding, check->compile, "file flags job_id");
    json_array_append_new(check->findings, finding);
}

static bool grew(const struct check *check, enum rule rule, const json_t *before, const json_t *after)
{
    double old = json_number_value(before), now = json_number_value(after);

    return json_is_number(before) && json_is_number(after) && now > old * (1 + check->tolerances[rule]) &&
           now > old + rules[rule].slack;
}

static double percent(const json_t *before, const json_t *after)
{
    return json_number_value(before) > 0 ? 100 * (json_number_value(after) / json_number_value(before) - 1) : 100;
}

static void check_kernel(struct check *check, const json_t *old, const json_t *new)
{
    json_auto_t *none = json_integer(0);
    const json_t *before = json_is_null(old) ? none : json_object_get(old, "spill_count"),
                 *after = json_object_get(new, "spill_count");
    const char *arch = json_get_string(new, "arch");

    if (json_equal(json_object_get(old, "spill_count"), none) && json_is_null(after))
        find(check, SPILLS, new, before, after,
             "it now uses local memory, which this toolkit doesn't tell from spills");
    if (grew(check, SPILLS, before, after) && json_is_null(old))
        find(check, SPILLS, new, NULL, after,
             "a new spill: %.0f spill instructions, in a kernel that the baseline lacks", json_number_value(after));
    else if (grew(check, SPILLS, before, after))
        find(check, SPILLS, new, before, after, "%s: %.0f -> %.0f spill instructions",
             json_number_value(before) > 0 ? "more spills" : "a new spill", json_number_value(before),
             json_number_value(after));

    before = json_get_present(old, "registers"), after = json_get_present(new, "registers");
    double was = registers_occupancy(arch, (int64_t)json_number_value(before)),
           is = registers_occupancy(arch, (int64_t)json_number_value(after));
    if (before && after && is < was * (1 - check->tolerances[OCCUPANCY]))
        find(check, OCCUPANCY, new, before, after, "registers %.0f -> %.0f, so occupancy %.0f%% -> %.0f%%",
             json_number_value(before), json_number_value(after), 100 * was, 100 * is);

    before = json_object_get(old, "code_bytes"), after = json_object_get(new, "code_bytes");
    if (grew(check, CODE, before, after))
        find(check, CODE, new, before, after, "code %s -> %s (+%.0f%%)",
             units_size((int64_t)json_number_value(before)).text,
             units_size((int64_t)json_number_value(after)).text, percent(before, after));
}

static void check_outcome(struct check *check, const char *accepted, const json_t *new)
{
    const json_t *outcome = json_object_get(new, "outcome");

    if (equals(json_string_value(outcome), BASELINE_RETRIED)) {
        if (!accepted)
            find(check, OUTCOME, NULL, NULL, outcome,
                 "the compile passed its limit, and only fits with a rule's cheaper flags");
    } else if (outcome && (!accepted || equals(accepted, BASELINE_RETRIED))) {
        find(check, OUTCOME, NULL, NULL, outcome, "the compile ended in %s", json_string_value(outcome));
    }
}

static void check_compile(struct check *check, const json_t *old, const json_t *new)
{
    json_auto_t *pairs = pairing_kernels(json_object_get(old, "kernels"), json_object_get(new, "kernels"));

    check->compile = new;
    check_outcome(check, json_get_string(old, "outcome"), new);
    renames_pair_kernels(pairs);
    /* Code that was made with other flags, or not at all, says nothing about the kernels. */
    const json_t *was = json_object_get(old, "outcome"), *is = json_object_get(new, "outcome");
    JSON_EACH (pair, (!was && !is) || json_equal(was, is) ? pairs : NULL)
        if (!json_is_null(json_array_get(pair, 1)))
            check_kernel(check, json_array_get(pair, 0), json_array_get(pair, 1));

    const json_t *before = json_object_get(old, "peak_mib"), *after = json_object_get(new, "peak_mib");
    if (grew(check, MEMORY, before, after))
        find(check, MEMORY, NULL, before, after, "compile memory %.0f MiB -> %.0f MiB (+%.0f%%)",
             json_number_value(before), json_number_value(after), percent(before, after));

    bool corroborated = json_number_value(after) > STEADY_GROWTH * json_number_value(before) + 4 ||
                        baseline_code_bytes(new) > STEADY_GROWTH * baseline_code_bytes(old);
    before = json_object_get(old, "cpu_s"), after = json_object_get(new, "cpu_s");
    if (grew(check, TIME, before, after) &&
        (corroborated || check->time_is_chosen ||
         json_number_value(after) > BEYOND_NOISE * json_number_value(before) + 1))
        find(check, TIME, NULL, before, after, "compile time %.1f s -> %.1f s of CPU (+%.0f%%)",
             json_number_value(before), json_number_value(after), percent(before, after));
}

static int read_tolerances(struct check *check, json_t *chosen, struct error *err)
{
    const char *name;
    json_t *value;

    for (int rule = 0; rule < RULE_COUNT; rule++)
        check->tolerances[rule] = json_get_present(chosen, rules[rule].name)
                                      ? json_get_number(chosen, rules[rule].name)
                                      : rules[rule].tolerance;
    check->time_is_chosen = json_get_present(chosen, "time");
    json_object_foreach (chosen, name, value)
        if (!among(name, "spills occupancy code memory time") || !json_is_number(value) ||
            json_number_value(value) < 0)
            return error_set(
                err, -EINVAL,
                "'%s' is no tolerance; there are spills, occupancy, code, memory and time, each 0 or more", name);
    return 0;
}

json_t *check_baseline(struct store *store, const char *snapshots, const json_t *input, struct error *err)
{
    const char *text = json_get_string(input, "baseline"), *name = json_get_string(input, "name");
    AUTO_FREE char *path = json_get_bytes(input, "file");
    json_auto_t *findings = json_array(), *unchecked = json_array(), *orphans = json_object();
    struct check check = {0};
    json_int_t added = 0;

    if (read_tolerances(&check, json_object_get(input, "tolerances"), err) < 0)
        return NULL;
    name = name ? name : "baseline";
    json_auto_t *baseline = path ? baseline_read(path, name, err) : baseline_parse(text ? text : "", name, err);
    AUTO_PAIRING_INDEX struct pairing_index *accepted = pairing_index_new(baseline);
    json_auto_t *compiles = baseline ? baseline_gather(store, input, accepted, err) : NULL;
    AUTO_PAIRING_INDEX struct pairing_index *current = pairing_index_new(compiles);
    if (!compiles)
        return NULL;
    AUTO_FREE char *given = json_get_bytes(input, "folder"), *folder = path_absolute("/", given);
    JSON_EACH (old, baseline)
        if (baseline_is_gone(input, old))
            renames_add_orphan(orphans, old);
    JSON_EACH (compile, compiles) {
        json_auto_t *found = check.findings = json_array();
        json_t *old = baseline_find(accepted, current, compile);

        old = old ? old : renames_take_orphan(orphans, compile);
        check_compile(&check, old, compile);
        if (json_array_size(found))
            definitions_locate(found, compile, snapshots, folder);
        json_array_extend(findings, found);
        added += json_object_set_new(old, "checked", json_true()) < 0;
    }
    JSON_EACH (old, baseline)
        if (!json_get_bool(old, "checked"))
            json_array_append(unchecked, json_object_get(old, "file"));
    return json_pack("{s:b,s:I,s:I,s:O,s:O}", "passed", !json_array_size(findings), "compiles",
                     (json_int_t)json_array_size(compiles), "added", added, "unchecked", unchecked, "regressions",
                     findings);
}

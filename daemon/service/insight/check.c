#include "insight/check.h"

#include "base/path.h"
#include "base/units.h"
#include "insight/baseline.h"
#include "insight/definitions.h"
#include "insight/pairing.h"
#include "insight/renames.h"
#include "nvcc/registers.h"

#include <math.h>
#include <stdarg.h>

enum rule { SPILLS, OCCUPANCY, CODE, MEMORY, TIME, OUTCOME, FILE_CODE, BUILD_CODE, BUILD_TIME, RULE_COUNT };

/* A figure may grow by its tolerance, a share of the baseline's; growth within the slack is never a finding. */
static const struct {
    const char *name;
    double tolerance, slack;
} rules[] = {
    [SPILLS] = {"spills", 0, 0},
    [OCCUPANCY] = {"occupancy", 0, 0},
    [CODE] = {"code", 0.10, 512},
    [MEMORY] = {"memory", 0.20, 16},
    [TIME] = {"time", 0.50, 1},
    [OUTCOME] = {"outcome", 0, 0},
    [FILE_CODE] = {"file_code", 0.25, 32 * KIB},
    [BUILD_CODE] = {"build_code", 0.25, 256 * KIB},
    [BUILD_TIME] = {"build_time", 0, 0},
};

/* The same compile takes up to 3.5 times the CPU time on a busy machine. */
#define BEYOND_NOISE 4.0
#define STEADY_GROWTH 1.05

struct totals {
    double cpu_s, code_bytes;
};

struct check {
    double tolerances[RULE_COUNT];
    bool time_is_chosen;
    struct totals accepted, current; /* of the whole build */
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
    json_copy_keys(finding, kernel, "kernel short_kernel template arch");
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

/* Lends a kernel of the template whose code grew most, and counts the kernels that are new. */
static const json_t *most_grown(const json_t *pairs, long long *added)
{
    json_auto_t *growths = json_object();
    const json_t *most = NULL;
    double most_bytes = 0;

    JSON_EACH (pair, pairs) {
        const json_t *old = json_array_get(pair, 0), *new = json_array_get(pair, 1);
        const char *template = json_get_string(new, "template");

        if (!template)
            continue;
        double bytes = json_get_number(growths, template) + json_get_number(new, "code_bytes") -
                       json_get_number(old, "code_bytes");
        json_object_set_new(growths, template, json_real(bytes));
        *added += json_is_null(old);
        most = bytes > most_bytes ? new : most;
        most_bytes = fmax(most_bytes, bytes);
    }
    return most;
}

/* New kernels have nothing to be held to one by one. */
static void check_file_code(struct check *check, const json_t *old, const json_t *new, const json_t *pairs)
{
    json_auto_t *before = json_integer(llround(baseline_code_bytes(old))),
                *after = json_integer(llround(baseline_code_bytes(new)));
    json_auto_t *culprit = json_object();
    AUTO_TEXT struct text news = {0};
    long long added = 0;

    if (!grew(check, FILE_CODE, before, after))
        return;
    json_copy_keys(culprit, most_grown(pairs, &added), "template");
    if (added)
        text_printf(&news, ", with %lld new kernel%s", added, plural(added));
    find(check, FILE_CODE, culprit, before, after, "the file's code %s -> %s%s",
         units_size(json_integer_value(before)).text, units_size(json_integer_value(after)).text,
         text_string(&news));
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

/* A cache's hit has no time of its own, and a compile that is cured brings no growth. */
static void add_to_build(struct check *check, const json_t *old, const json_t *new, bool is_comparable)
{
    check->current.cpu_s += json_get_number(json_get_present(new, "cpu_s") ? new : old, "cpu_s");
    check->current.code_bytes += baseline_code_bytes(new);
    check->accepted.code_bytes += old && !is_comparable ? baseline_code_bytes(new) - baseline_code_bytes(old) : 0;
}

/* The caller frees it. A run-time compile has no output of its own. */
static char *product_of(const json_t *compile)
{
    const char *output = json_get_string(compile, baseline_is_run_time(compile) ? "flags" : "output");

    return xformat("%s\n%s", json_get_string(compile, "source"), output ? output : "");
}

/* The history keeps a file's compiles with earlier flags too, but only the newest into each output is in the build.
 */
static json_t *newest_by_product(const json_t *compiles)
{
    json_t *newest = json_object();

    JSON_EACH (compile, compiles) {
        AUTO_FREE char *product = product_of(compile);

        if (json_get_integer(compile, "job_id") > json_get_integer(json_object_get(newest, product), "job_id"))
            json_object_set(newest, product, compile);
    }
    return newest;
}

static void check_compile(struct check *check, const json_t *old, const json_t *new, bool is_in_build)
{
    json_auto_t *pairs = pairing_kernels(json_object_get(old, "kernels"), json_object_get(new, "kernels"));

    check->compile = new;
    check_outcome(check, json_get_string(old, "outcome"), new);
    renames_pair_kernels(pairs);
    /* Code that was made with other flags, or not at all, says nothing about the kernels. */
    const json_t *was = json_object_get(old, "outcome"), *is = json_object_get(new, "outcome");
    bool is_comparable = (!was && !is) || json_equal(was, is);
    JSON_EACH (pair, is_comparable ? pairs : NULL)
        if (!json_is_null(json_array_get(pair, 1)))
            check_kernel(check, json_array_get(pair, 0), json_array_get(pair, 1));
    if (old && is_comparable)
        check_file_code(check, old, new, pairs);
    if (is_in_build)
        add_to_build(check, old, new, is_comparable);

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

/* A budget stands in for the tolerance. The findings are at the baseline's header, where the budget is. */
static void check_build(struct check *check, const json_t *budget, const char *name)
{
    json_auto_t *header = json_pack("{s:s,s:n,s:n}", "file", name ? name : "baseline", "flags", "job_id");
    json_auto_t *before = json_integer(llround(check->accepted.code_bytes)),
                *after = json_integer(llround(check->current.code_bytes));
    json_auto_t *cpu = json_of_seconds(check->current.cpu_s);
    const json_t *most_code = json_get_present(budget, "max_code_bytes"),
                 *most_cpu = json_get_present(budget, "max_cpu_s");
    struct figure code = units_size(json_integer_value(after));

    check->compile = header;
    if (most_code && check->current.code_bytes > json_number_value(most_code))
        find(check, BUILD_CODE, NULL, most_code, after, "the build's code is %s, over its budget of %s", code.text,
             units_size((int64_t)json_number_value(most_code)).text);
    else if (!most_code && grew(check, BUILD_CODE, before, after))
        find(check, BUILD_CODE, NULL, before, after, "the build's code %s -> %s",
             units_size(json_integer_value(before)).text, code.text);
    if (most_cpu && check->current.cpu_s > json_number_value(most_cpu))
        find(check, BUILD_TIME, NULL, most_cpu, cpu, "the build takes %s of CPU, over its budget of %s",
             units_duration(check->current.cpu_s).text, units_duration(json_number_value(most_cpu)).text);
}

static int check_tolerances(json_t *chosen, struct error *err)
{
    const char *name;
    json_t *value;

    json_object_foreach (chosen, name, value)
        if (!among(name, "spills occupancy code file_code build_code memory time") || !json_is_number(value) ||
            json_number_value(value) < 0)
            return error_set(err, -EINVAL,
                             "'%s' is no tolerance; there are spills, occupancy, code, file_code, build_code, "
                             "memory and time, each 0 or more",
                             name);
    return 0;
}

/* Unless it is chosen, a sum of code may grow as far as its parts may, and without limit under a baseline from
 * before those rules. */
static void set_tolerances(struct check *check, const json_t *chosen, const json_t *header)
{
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        double usual = rules[rule].tolerance;

        if (rule == FILE_CODE || rule == BUILD_CODE)
            usual = json_get_bool(header, "total_code")
                        ? fmax(usual, check->tolerances[rule == FILE_CODE ? CODE : FILE_CODE])
                        : INFINITY;
        check->tolerances[rule] =
            json_get_present(chosen, rules[rule].name) ? json_get_number(chosen, rules[rule].name) : usual;
    }
    check->time_is_chosen = json_get_present(chosen, "time");
}

/* Gives the files that weren't compiled here. Those that still exist count in the build as the baseline has them.
 */
static json_t *add_unchecked(struct check *check, const json_t *compiles)
{
    json_t *unchecked = json_array();

    JSON_EACH (old, compiles) {
        check->accepted.code_bytes += baseline_code_bytes(old);
        if (json_get_bool(old, "checked"))
            continue;
        json_array_append(unchecked, json_object_get(old, "file"));
        check->current.cpu_s += json_get_bool(old, "gone") ? 0 : json_get_number(old, "cpu_s");
        check->current.code_bytes += json_get_bool(old, "gone") ? 0 : baseline_code_bytes(old);
    }
    return unchecked;
}

json_t *check_baseline(struct store *store, const char *snapshots, const json_t *input, struct error *err)
{
    json_auto_t *findings = json_array(), *orphans = json_object();
    AUTO_BASELINE struct baseline baseline = {0};
    struct check check = {0};
    json_int_t added = 0;

    if (check_tolerances(json_object_get(input, "tolerances"), err) < 0 ||
        baseline_load(&baseline, input, "baseline", err) < 0)
        return NULL;
    set_tolerances(&check, json_object_get(input, "tolerances"), baseline.header);
    AUTO_PAIRING_INDEX struct pairing_index *accepted = pairing_index_new(baseline.compiles);
    json_auto_t *compiles = baseline_gather(store, input, accepted, err);
    AUTO_PAIRING_INDEX struct pairing_index *current = pairing_index_new(compiles);
    if (!compiles)
        return NULL;
    AUTO_FREE char *given = json_get_bytes(input, "folder"), *folder = path_absolute("/", given);
    JSON_EACH (old, baseline.compiles) {
        if (baseline_is_gone(input, old)) {
            json_object_set_new(old, "gone", json_true());
            renames_add_orphan(orphans, old);
        }
    }
    json_auto_t *newest = newest_by_product(compiles);
    JSON_EACH (compile, compiles) {
        json_auto_t *found = check.findings = json_array();
        json_t *old = baseline_find(accepted, current, compile);

        old = old ? old : renames_take_orphan(orphans, compile);
        /* A baseline from before these were seen keeps its verdict. */
        if (!old && baseline_is_run_time(compile) && !json_get_bool(baseline.header, "total_code"))
            continue;
        AUTO_FREE char *product = product_of(compile);
        check_compile(&check, old, compile, json_object_get(newest, product) == compile);
        if (json_array_size(found))
            definitions_locate(found, compile, snapshots, folder);
        json_array_extend(findings, found);
        added += json_object_set_new(old, "checked", json_true()) < 0;
    }
    json_t *unchecked = add_unchecked(&check, baseline.compiles);
    json_auto_t *budget = baseline_header_after(baseline.header, input);
    check.findings = findings;
    check_build(&check, budget, json_get_string(input, "name"));
    return json_pack("{s:b,s:I,s:I,s:o,s:o,s:I,s:O}", "passed", !json_array_size(findings), "compiles",
                     (json_int_t)json_array_size(compiles), "added", added, "unchecked", unchecked, "cpu_s",
                     json_of_seconds(check.current.cpu_s), "code_bytes", (json_int_t)check.current.code_bytes,
                     "regressions", findings);
}

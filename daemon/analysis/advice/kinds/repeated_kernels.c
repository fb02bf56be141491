/* The same kernel, compiled and shipped by several files. */

#include "advice/kernel_removal.h"
#include "advice/pace.h"
#include "base/path.h"
#include "base/sentences.h"
#include "change/judge.h"
#include "nvcc/demangle.h"
#include "nvcc/traits.h"
#include "source/conditionals.h"

#include <math.h>
#include <string.h>

/* From CUDA 13 on, a file can't launch a template's kernel that another defines, unless with this or -rdc. */
#define SHARED_STUBS "-static-global-template-stub=false"
/* Instantiating a library's kernel, on both sides, takes about as long again as compiling it. */
#define WITH_FRONT_END 2.0

/* The kernels that one set of compiles all have. */
struct repeat {
    compile_list compiles; /* costliest first; the last keeps the kernels */
    struct strings names;
    double code_bytes, expected_s;
};

typedef VEC(struct repeat) repeat_list;

static double code_share(const struct repeat *repeat, const struct compile *compile)
{
    return fmin(1, repeat->code_bytes / fmax(1, compile->code_bytes));
}

static int by_expectation(const void *first, const void *second)
{
    const struct repeat *a = first, *b = second;

    return (a->expected_s < b->expected_s) - (a->expected_s > b->expected_s);
}

static int by_position(const void *first, const void *second)
{
    const struct compile *a = *(const struct compile *const *)first, *b = *(const struct compile *const *)second;

    return (a > b) - (a < b);
}

/* Each program needs a copy of its own, so only the files count that are known to go where the first one does. */
static void keep_one_program(struct catalog *catalog, compile_list *compiles)
{
    AUTO_FREE char *first = NULL;
    size_t kept = 0;

    VEC_EACH (compile, compiles) {
        AUTO_FREE char *destination = catalog_destination(catalog, *compile);

        first = first || !destination ? first : xstrdup(destination);
        if (equals(first, destination))
            compiles->at[kept++] = *compile;
    }
    compiles->count = kept;
}

static void add_kernel(struct catalog *catalog, repeat_list *repeats, struct table *by_compiles,
                       const struct table *by_id, const json_t *kernel)
{
    AUTO_COMPILES compile_list compiles = {0};

    for (char *at = (char *)json_get_string(kernel, "jobs"); at && *at; at += *at == ',') {
        int64_t id = strtoll(at, &at, 10);
        const struct compile *compile = table_get(by_id, &id, sizeof(id));

        if (compile)
            VEC_PUSH(&compiles, compile);
    }
    keep_one_program(catalog, &compiles);
    /* A file that is built twice, for two programs, isn't this kind's business. */
    if (compiles.count < 2 || equals(compiles.at[0]->job.source, compiles.at[1]->job.source))
        return;
    VEC_SORT(&compiles, by_position);
    size_t key_bytes = compiles.count * sizeof(struct compile *);
    int index = table_get_index(by_compiles, compiles.at, key_bytes);
    if (index < 0 || !repeats->at) {
        table_set_index(by_compiles, compiles.at, key_bytes, index = (int)repeats->count);
        VEC_PUSH(repeats, (struct repeat){.compiles = compiles});
        compiles = (compile_list){0};
    }
    strings_add_owned(&repeats->at[index].names, json_get_bytes(kernel, "name"));
    repeats->at[index].code_bytes += json_get_number(kernel, "code_bytes");
}

static repeat_list list_repeats(struct advisor *advisor)
{
    json_auto_t *kernels = advisor->prober->question->repeated_kernels(advisor->build->id);
    struct table by_id = {0}, by_compiles = {0};
    repeat_list repeats = {0};
    int architectures = 1;

    VEC_EACH (compile, &advisor->catalog.compiles) {
        int own = traits_architectures(&(*compile)->command);

        table_set(&by_id, &(*compile)->job.id, sizeof(int64_t), (void *)*compile);
        architectures = own > architectures ? own : architectures;
    }
    JSON_EACH (kernel, kernels)
        if (json_get_number(kernel, "code_bytes") > EMPTY_KERNEL_BYTES * architectures)
            add_kernel(&advisor->catalog, &repeats, &by_compiles, &by_id, kernel);
    VEC_EACH (repeat, &repeats)
        for (size_t i = 0; i + 1 < repeat->compiles.count; i++)
            repeat->expected_s += code_share(repeat, repeat->compiles.at[i]) *
                                  fmin(WITH_FRONT_END * compile_code_s(repeat->compiles.at[i]),
                                       compile_cpu_s(repeat->compiles.at[i]));
    VEC_SORT(&repeats, by_expectation);
    table_fini(&by_id);
    table_fini(&by_compiles);
    return repeats;
}

static void free_repeats(repeat_list *repeats)
{
    VEC_EACH (repeat, repeats) {
        compiles_fini(&repeat->compiles);
        strings_fini(&repeat->names);
    }
    free(repeats->at);
}

static double promise(struct advisor *advisor)
{
    repeat_list repeats = list_repeats(advisor);
    double total_s = 0;

    for (size_t i = 0; i < repeats.count && i < MOST_REPEATS; i++)
        total_s += repeats.at[i].expected_s;
    free_repeats(&repeats);
    return total_s;
}

static const struct compile *owner_of(const struct repeat *repeat)
{
    return repeat->compiles.at[repeat->compiles.count - 1];
}

static bool declare_elsewhere(struct advisor *advisor, const struct repeat *repeat, struct change *change)
{
    AUTO_EDITS edit_list edits = {0};

    VEC_EACH (compile, &repeat->compiles) {
        const struct source *source = catalog_source(&advisor->catalog, (*compile)->job.source);
        int last_include = source ? source_find_include(source, LAST_INCLUDE) : 0;

        if (!last_include || conditionals_around(source, last_include) || !advisor_is_plain(*compile) ||
            catalog_readers(&advisor->catalog, source->path)->count > 1)
            return false;
        VEC_EACH (name, &repeat->names) {
            AUTO_FREE char *line = xformat("extern template __global__ %s;", *name);

            if (*compile == owner_of(repeat))
                edits_append_line(&edits, source, line + strlen("extern "));
            else
                edits_add_line(&edits, source, last_include + 1, line);
        }
    }
    change_add_edits(change, &edits);
    return true;
}

/* Returns whether the advice now has a proven patch. */
static bool try_patch(struct advisor *advisor, const struct repeat *repeat, struct advice *advice)
{
    const struct compile *owner = owner_of(repeat);
    bool needs_flag = strtol(owner->job.toolkit ? owner->job.toolkit : "", NULL, 10) >= 13 &&
                      !traits_is_relocatable(&owner->command);
    AUTO_RECOMPILES recompile_list recompiles = {0};
    struct change *change = &advice->change;

    *change = change_of_variant((struct variant){.flags = needs_flag ? SHARED_STUBS : NULL}, LEVEL_SAME_PROGRAM);
    change->moves_code = true;
    if (needs_flag)
        compiles_join(&change->flagged, &repeat->compiles);
    double cpu_s =
        judge_cost_s(change, &repeat->compiles, 1 - repeat->expected_s / compiles_cpu_s(&repeat->compiles));
    if (prober_has_time_for(advisor->prober, cpu_s, repeat->compiles.count) &&
        declare_elsewhere(advisor, repeat, change))
        judge_change(&advisor->catalog, change, &recompiles);
    if (change->proof.differences.kernels.count || change->proof.differences.host.count)
        advice_say(advice, "An extern template would change the program, because %s.", change->proof.doubt);
    if (!change_is_proven(change)) {
        change_fini(change);
        return false;
    }
    VEC_EACH (recompile, &recompiles)
        if (recompile->compile != owner)
            advice_add_saving(advice, recompile->compile, &recompile->after, pace_of_recompile(advisor, recompile));
    advice->is_measured = true;
    advice->effort = needs_flag ? EFFORT_FLAGS : EFFORT_PATCH;
    change_warn(change, "Any other program that links one of these files must then link %s too.",
                path_base(owner->job.source));
    advice_say(advice, "The patch instantiates %s in %s, and declares that in the others.",
               repeat->names.count == 1 ? "it" : "them", path_base(owner->job.source));
    return true;
}

/* The kernels are the same in all, so what one file saves, each does. */
static void measure_removal(struct advisor *advisor, const struct repeat *repeat, struct advice *advice)
{
    const struct compile *first = repeat->compiles.at[0];
    AUTO_RECOMPILES recompile_list without = {0};
    AUTO_CHANGE struct change removal = {0};
    struct saving saving = {0};

    kernel_removal_plan(advisor->prober, first, &repeat->names, WITH_LIBRARY_CALLS, advice, &removal);
    if (removal.edits.count)
        advisor_time(advisor, "weighing a repeated kernel", &removal, &(compile_list){&first, 1, 1}, &without);
    advice->is_measured =
        without.count && recompile_compiled(without.at) && without.at->lost_bytes >= repeat->code_bytes / 2;
    if (advice->is_measured) {
        advice_add_saving(advice, first, &without.at->after, pace_of_machine(advisor));
        saving = advice->savings.at[--advice->savings.count];
        for (int i = 0; i < PHASE_COUNT; i++)
            saving.phase_s[i] *= fmin(1, repeat->code_bytes / without.at->lost_bytes);
    } else {
        saving.phase_s[PHASE_PTXAS] = code_share(repeat, first) * first->phase_s[PHASE_PTXAS];
        saving.phase_s[PHASE_CICC] =
            code_share(repeat, first) * compile_code_s(first) - saving.phase_s[PHASE_PTXAS];
    }
    for (size_t k = 0; k + 1 < repeat->compiles.count; k++) {
        struct saving own = {.compile = repeat->compiles.at[k]};

        for (int i = 0; i < PHASE_COUNT; i++)
            own.phase_s[i] = fmin(saving.phase_s[i], own.compile->phase_s[i]);
        VEC_PUSH(&advice->savings, own);
    }

    advice_say(advice, "Launch %s from an ordinary function in one file, and call that from the others.",
               repeat->names.count == 1 ? "it" : "them");
}

static void advise_one(struct advisor *advisor, const struct repeat *repeat)
{
    struct advice advice = advice_new("repeated_kernel", RISK_SAME_CODE, EFFORT_REGROUPING);
    AUTO_STRINGS struct strings templates = {0};

    strings_add_owned(&templates, demangle_template(repeat->names.at[0]));
    VEC_EACH (name, &repeat->names) {
        AUTO_FREE char *template = demangle_template(*name);

        strings_add_new(&templates, template);
    }
    AUTO_FREE char *kernels = sentences_list(&templates), *sources = compiles_name(&repeat->compiles);
    advice.summary = xformat("Compile %s%s once, and not %zu times", templates.at[0],
                             templates.count > 1 ? " and other kernels" : "", repeat->compiles.count);
    advice_say(&advice, "%s each compile the same kernel%s (%s), with %s of machine code.", sources,
               plural((long long)repeat->names.count), kernels, units_size((int64_t)repeat->code_bytes).text);
    AUTO_CHANGE struct change removal = {0};
    if (!kernel_removal_plan(advisor->prober, repeat->compiles.at[0], &repeat->names, ONLY_OWN_KERNELS, &advice,
                             &removal) ||
        !try_patch(advisor, repeat, &advice))
        measure_removal(advisor, repeat, &advice);
    if (!json_array_size(advice.places))
        VEC_EACH (compile, &repeat->compiles)
            advice_add_place(&advice, advisor_place_of(advisor, *compile));
    advisor_offer(advisor, &advice);
}

static void advise(struct advisor *advisor)
{
    repeat_list repeats = list_repeats(advisor);

    for (size_t i = 0; i < repeats.count && i < MOST_REPEATS; i++)
        if (repeats.at[i].expected_s >= advisor->least_s &&
            advisor_may_spend(advisor, compile_cpu_s(repeats.at[i].compiles.at[0]),
                              "compiling repeated kernels once"))
            advise_one(advisor, &repeats.at[i]);
    free_repeats(&repeats);
}

const struct advice_kind advise_repeated_kernels = {"repeated_kernel", .promise = promise, .advise = advise};

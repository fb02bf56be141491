#include "search/fix.h"

#include "nvcc/registers.h"
#include "nvcc/traits.h"

#include <string.h>

#define FAST_MATH_WARNING \
    "This changes the numerics: division, roots and math functions become approximate, and denormals become zero."
#define LESS_OPTIMISED "This optimises less, so the kernel may be slower."

/* Mildest first. */
static const struct remedy {
    const char *flags;
    const char *stages, *compilers;
    bool for_math;
    const char *warning;
} remedies[] = {
    {"--prec-div=false", "ptxas", "nvcc", true,
     "This changes the numerics: single-precision division is off by up to 2 ulp."},
    {"--use_fast_math", "cicc ptxas", "nvcc", true, FAST_MATH_WARNING},
    {"-Xptxas=-O1", "ptxas", "nvcc", false, LESS_OPTIMISED},
    {"-Xcicc=-O1", "cicc", "nvcc", false, LESS_OPTIMISED},
    {"-Ofc=max", "cicc ptxas nvlink", "nvcc", false, LESS_OPTIMISED},
    {"-Ofc=max -Xptxas=-O0", "cicc ptxas nvlink", "nvcc", false, LESS_OPTIMISED},
    {"-O1", "ptxas", "ptxas", false, LESS_OPTIMISED},
    {"-O0", "ptxas", "ptxas", false, "This turns optimisation off, so the kernel will be slower."},
};

static const struct remedy *remedy_of(const char *flags)
{
    for (size_t i = 0; i < COUNT(remedies); i++)
        if (equals(remedies[i].flags, flags))
            return &remedies[i];
    return NULL;
}

/* The largest block that the hungriest of the record's kernels can have; of `symbol`'s alone, if that is among
 * them. */
static int largest_block(const json_t *record, const char *symbol)
{
    int64_t any = 0, named = 0;

    JSON_EACH (kernel, json_object_get(record, "kernels")) {
        int64_t registers = json_get_integer(kernel, "registers");

        any = registers > any ? registers : any;
        named = registers > named && equals(json_get_string(kernel, "symbol"), symbol) ? registers : named;
    }
    return WARP_THREADS * registers_most_warps(named ? named : any, MOST_BLOCK_THREADS / WARP_THREADS);
}

char *fix_warning(const struct search *search, const struct finding *finding, const struct fix *fix)
{
    const struct remedy *remedy = remedy_of(fix->probe->variant.flags);
    int threads = largest_block(fix->probe->record, search->kernel);

    if (remedy)
        return xstrdup(remedy->warning);
    VEC_EACH (site, &finding->sites)
        if ((site->kind == &kind_register_cap || (site->kind == &kind_bounds && !site->factor)) &&
            threads < largest_block(search->baseline, search->kernel))
            return xformat(
                "With its new registers the kernel no longer launches with more than %d threads in a block.",
                threads);
    return NULL;
}

bool fix_changes_numerics(const char *flags)
{
    return remedy_of(flags) && remedy_of(flags)->for_math;
}

static bool is_fix(const struct finding *finding)
{
    bool keeps_behaviour = finding->sites.count > 0;

    VEC_EACH (site, &finding->sites)
        keeps_behaviour &= site->is_fix;
    return keeps_behaviour;
}

static bool set_factor(struct finding *finding, int factor)
{
    bool changed = false;

    VEC_EACH (site, &finding->sites) {
        if (site->kind != &kind_unroll)
            continue;
        site->factor = site->amount == 0 || site->amount >= 3 * factor ? factor : 0;
        changed |= site->factor > 0;
    }
    return changed;
}

/* A partial unroll keeps more of the kernel's speed than none. */
static void soften(struct search *search, struct finding *finding)
{
    static const int factors[] = {4, 2};
    double threshold = (search_near(search, finding->cure) + search_cost(search, finding->cure)) / 2;
    struct probe *probes[COUNT(factors)];
    int tried[COUNT(factors)];
    size_t count = 0;

    for (size_t i = 0; i < COUNT(factors); i++) {
        if (set_factor(finding, factors[i])) {
            tried[count] = factors[i];
            probes[count++] = search_try(search, finding->sites.at, finding->sites.count, threshold);
        }
    }
    int cured = search_first_cure(search, probes, count, threshold);
    set_factor(finding, cured < 0 ? 0 : tried[cured]);
    finding->cure = cured < 0 ? finding->cure : probes[cured];
}

static void submit_fix(struct search *search, struct finding *finding, const char *flags)
{
    struct subject *subject = &search->subject;
    struct variant variant = {.depth = DEPTH_WHOLE, .flags = flags, .wants_output = search->keeps_outputs};
    /* The whole command may have many more architectures than a stopped baseline reached. */
    double cpu_s =
        search->stopped ? subject->question->budget_s / 4 : 10 + 2 * json_get_number(search->baseline, "cpu_s");

    if (!flags) {
        sites_edit(&subject->program, finding->sites.at, finding->sites.count, &variant.edits);
        variant.flags = sites_flags(finding->sites.at, finding->sites.count);
    }
    VEC_PUSH(&finding->fixes,
             (struct fix){prober_submit(&subject->prober, variant, subject_limits(subject, cpu_s)), NULL});
}

static bool holds_float_math(const struct finding *finding)
{
    VEC_EACH (site, &finding->sites)
        if (site->kind == &kind_region && equals(site->kind->label(site), "expensive_math") &&
            tokens_find_deep(site->node->source, node_enclosing(site->node, NODE_FUNCTION)->first, site->last,
                             "float float2 float3 float4") != NO_TOKEN)
            return true;
    return false;
}

static void find_flags(struct search *search, struct finding *finding)
{
    const struct command *command = &search->subject.command;
    const char *compiler = command->compiler == COMPILER_PTXAS  ? "ptxas"
                           : command->compiler == COMPILER_NVCC ? "nvcc"
                                                                : "";
    bool has_math = holds_float_math(finding) && !command_find(command, "-use_fast_math");
    const struct remedy *tried[COUNT(remedies)];
    struct probe *probes[COUNT(remedies)];
    size_t count = 0;

    for (const struct remedy *remedy = remedies; remedy < remedies + COUNT(remedies); remedy++) {
        bool suits_level = !starts_with(remedy->flags, "-Ofc") ||
                           traits_sets_ptxas_level(command) == (strstr(remedy->flags, "-Xptxas") != NULL);

        if (suits_level && among(search->stage, remedy->stages) && among(compiler, remedy->compilers) &&
            (has_math || !remedy->for_math)) {
            tried[count] = remedy;
            probes[count++] = search_try_variant(
                search, (struct variant){.depth = search->depth, .flags = remedy->flags}, search_works(search));
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (finding->fixes.count && !search->keeps_outputs) {
            prober_abandon(probes[i]);
        } else if (search_is_cured(search, probes[i], search_works(search))) {
            /* The next one ran beside it, and wins if it is already done and much cheaper. */
            bool is_beaten = i + 1 < count && !search->keeps_outputs && probes[i + 1]->state == PROBE_COMPILED &&
                             search_cost(search, probes[i]) > search_near(search, probes[i + 1]);

            if (!is_beaten)
                submit_fix(search, finding, tried[i]->flags);
        }
    }
}

/* Every unroll factor that works is a fix of its own, for the GPU to choose from. */
static void submit_other_factors(struct search *search, struct finding *finding)
{
    static const int factors[] = {8, 4, 2, 0};
    struct probe *probes[COUNT(factors)] = {0};
    int chosen = 0;

    VEC_EACH (site, &finding->sites)
        chosen = site->kind == &kind_unroll && site->factor > chosen ? site->factor : chosen;
    for (size_t i = 0; i < COUNT(factors); i++)
        if (factors[i] != chosen && (set_factor(finding, factors[i]) || factors[i] == 0))
            probes[i] = search_try(search, finding->sites.at, finding->sites.count, search_works(search));
    for (size_t i = 0; i < COUNT(factors); i++) {
        set_factor(finding, factors[i]);
        if (probes[i] && search_is_cured(search, probes[i], search_works(search)))
            submit_fix(search, finding, NULL);
    }
    set_factor(finding, chosen);
}

void fix_prepare(struct search *search)
{
    struct finding *best = &search->findings.at[0];
    enum metric metric = search->symptom.metric;

    search->subject.prober.activity = "looking for the mildest fix";
    if (is_fix(best))
        soften(search, best);
    else if (!search->is_front_end && (metric == METRIC_TIME || metric == METRIC_MEMORY))
        find_flags(search, best);
    VEC_EACH (finding, &search->findings)
        if (is_fix(finding))
            submit_fix(search, finding, NULL);
    if (search->keeps_outputs && is_fix(best))
        submit_other_factors(search, best);
}

void fix_confirm(struct search *search)
{
    search->subject.prober.activity = "compiling the fix with your command";
    VEC_EACH (finding, &search->findings) {
        size_t kept = 0;

        VEC_EACH (fix, &finding->fixes)
            if (prober_wait(&search->subject.prober, fix->probe)->state == PROBE_COMPILED &&
                !(search->symptom.metric == METRIC_ERROR && symptom_shows(&search->symptom, fix->probe->messages)))
                finding->fixes.at[kept++] = *fix;
        finding->fixes.count = kept;
    }
}

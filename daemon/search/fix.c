#include "search/fix.h"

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

const char *fix_warning(const char *flags)
{
    return remedy_of(flags) ? remedy_of(flags)->warning : NULL;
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
        if (among(search->stage, remedy->stages) && among(compiler, remedy->compilers) &&
            (has_math || !remedy->for_math)) {
            tried[count] = remedy;
            probes[count++] =
                search_try_variant(search, (struct variant){.depth = search->depth, .flags = remedy->flags},
                                   search_works(search) / 1.1);
        }
    }
    int cured = search_first_cure(search, probes, count, search_works(search));
    /* The next one ran beside it; it wins if the milder one doesn't come near it. */
    if (cured >= 0 && (size_t)cured + 1 < count &&
        search_cost(search, probes[cured]) > search_near(search, probes[cured + 1]) &&
        probes[cured + 1]->state == PROBE_COMPILED)
        cured++;
    finding->flags = cured < 0 ? NULL : tried[cured]->flags;
}

void fix_prepare(struct search *search)
{
    struct subject *subject = &search->subject;
    struct finding *best = &search->findings.at[0];
    enum metric metric = search->symptom.metric;

    subject->prober.activity = "looking for the mildest fix";
    if (is_fix(best))
        soften(search, best);
    else if (!search->is_front_end && (metric == METRIC_TIME || metric == METRIC_MEMORY))
        find_flags(search, best);
    VEC_EACH (finding, &search->findings) {
        struct variant variant = {.depth = DEPTH_WHOLE, .flags = finding->flags};

        if (is_fix(finding)) {
            sites_edit(&subject->program, finding->sites.at, finding->sites.count, &variant.edits);
            variant.flags = sites_flags(finding->sites.at, finding->sites.count);
        }
        /* The whole command may have many more architectures than the stopped baseline reached. */
        double cpu_s =
            search->stopped ? subject->question->budget_s / 2 : 10 + 2 * json_get_number(search->baseline, "cpu_s");
        if (is_fix(finding) || finding->flags)
            finding->confirmed = prober_submit(&subject->prober, variant, subject_limits(subject, cpu_s));
    }
}

void fix_confirm(struct search *search)
{
    search->subject.prober.activity = "compiling the fix with your command";
    VEC_EACH (finding, &search->findings) {
        struct probe *probe = finding->confirmed;

        if (probe && (prober_wait(&search->subject.prober, probe)->state != PROBE_COMPILED ||
                      (search->symptom.metric == METRIC_ERROR && symptom_shows(&search->symptom, probe->messages))))
            finding->confirmed = NULL;
    }
}

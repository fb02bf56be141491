#include "search/flags.h"

#include "nvcc/traits.h"
#include "search/fix.h"

#include <math.h>
#include <string.h>

#define FAST_MATH_WARNING \
    "This changes the numerics: division, roots and math functions become approximate, and denormals become zero."
#define LESS_OPTIMISED "This optimises less, so the kernel may be slower."

/* Mildest first. */
static const struct flag_cure {
    const char *flags;
    const char *stages, *compilers;
    bool for_math;
    const char *warning;
} cures[] = {
    {"--prec-div=false", "ptxas", "nvcc nvrtc", true,
     "This changes the numerics: single-precision division is off by up to 2 ulp."},
    {"--use_fast_math", "cicc ptxas", "nvcc nvrtc", true, FAST_MATH_WARNING},
    {"-Xptxas=-O1", "ptxas", "nvcc nvrtc", false, LESS_OPTIMISED},
    {"-Xcicc=-O1", "cicc", "nvcc", false, LESS_OPTIMISED},
    {"-Ofc=max", "cicc ptxas nvlink", "nvcc nvrtc", false, LESS_OPTIMISED},
    {"-Ofc=max -Xptxas=-O0", "cicc ptxas nvlink", "nvcc nvrtc", false, LESS_OPTIMISED},
    {"-O1", "nvlink", "nvjitlink", false, LESS_OPTIMISED},
    {"-O0", "nvlink", "nvjitlink", false, "This turns optimisation off, so the kernel will be slower."},
    {"-O1", "ptxas", "ptxas", false, LESS_OPTIMISED},
    {"-O0", "ptxas", "ptxas", false, "This turns optimisation off, so the kernel will be slower."},
};

static bool holds_float_math(const struct finding *finding)
{
    VEC_EACH (site, &finding->sites)
        if (equals(site_label(site), "expensive_math") &&
            tokens_find_deep(site->node->source, node_outermost(site->node)->first, site->last,
                             "float float2 float3 float4") != NO_TOKEN)
            return true;
    return false;
}

static bool suits(const struct flag_cure *cure, const struct search *search, const struct finding *finding)
{
    const struct command *command = search->subject.command;
    const char *compiler = command->compiler == COMPILER_PTXAS       ? "ptxas"
                           : command->compiler == COMPILER_NVCC      ? "nvcc"
                           : command->compiler == COMPILER_NVRTC     ? "nvrtc"
                           : command->compiler == COMPILER_NVJITLINK ? "nvjitlink"
                                                                     : "";
    bool suits_level = !starts_with(cure->flags, "-Ofc") ||
                       traits_sets_ptxas_level(command) == (strstr(cure->flags, "-Xptxas") != NULL);

    return suits_level && among(search->stage, cure->stages) && among(compiler, cure->compilers) &&
           (!cure->for_math || (holds_float_math(finding) && !command_find(command, "-use_fast_math")));
}

static void propose(struct trial *trial, struct finding *finding, const struct flag_cure *cure)
{
    const struct search *search = trial->search;
    struct change change = change_of_variant((struct variant){.flags = cure->flags}, LEVEL_HINT);

    change_warn(&change, "%s", cure->warning);
    if (cure->for_math)
        change_ask_to_check(&change, "Check that your results stay within their tolerances.");
    if (command_library(search->subject.command))
        change_warn(&change, "It goes among the options that the program passes.");
    if (search->evidence.python_map.ptx)
        change_warn(&change, "To give Triton's ptxas this flag, set %s.",
                    equals(cure->flags, "-O0") ? "DISABLE_PTXAS_OPT=1" : "PTXAS_OPTIONS=-O1 (from 3.6 on)");
    struct fix *fix = fix_propose(trial, finding, change);
    fix->risk = RISK_TRADE;
    fix->changes_numerics = cure->for_math;
}

void flags_propose(struct trial *trial, struct finding *finding)
{
    const struct search *search = trial->search;
    /* A cure leaves at most half of what the cause carries. */
    double threshold = fmin(search_works(search), (search->narrow.before + trial_cost(trial, finding->cure)) / 2);
    struct probe *probes[COUNT(cures)] = {0};

    for (size_t i = 0; i < COUNT(cures); i++)
        if (suits(&cures[i], search, finding))
            probes[i] = trial_try_variant(trial, (struct variant){.flags = cures[i].flags}, threshold);
    for (size_t i = 0; i < COUNT(cures); i++) {
        if (probes[i] && finding->fixes.count && !search->runs_fixes) {
            trial_drop(trial, probes[i]);
        } else if (probes[i] && trial_is_cured(trial, probes[i], threshold)) {
            propose(trial, finding, &cures[i]);
        }
    }
}

/* A CUDA source with no device code, which the host compiler could take alone. */
#include "advice/pace.h"
#include "change/judge.h"
#include "nvcc/traits.h"

#include <string.h>

/* nvcc puts that header before every CUDA source. */
#define AS_HOST_CODE "-x c++ -include cuda_runtime.h"

/* The history knows the kernels only of a compile that goes on to machine code. */
static bool has_no_kernel(const struct compile *compile)
{
    struct recipe recipe = {.command = compile->command, .target = targets_find(&compile->command, NULL)};

    return recipe_narrow_depth(&recipe) == DEPTH_CUBIN &&
           compile->code_bytes <= EMPTY_KERNEL_BYTES * traits_architectures(&compile->command);
}

/* Another configuration may compile kernels that this one skips, unless the file asks whether nvcc reads it. */
static bool may_have_kernels(struct catalog *catalog, const struct compile *compile)
{

    bool may = false;

    VEC_EACH (path, catalog_files_of(catalog, compile)) {
        const struct source *source = catalog_source(catalog, *path);

        may |= !source || ((strstr(source->text, "<<<") || strstr(source->text, "_global__")) &&
                           (equals(*path, compile->job.source) || !strstr(source->text, "__CUDACC__")));
    }

    return may;
}

static void list_candidates(struct advisor *advisor, compile_list *candidates)
{
    VEC_EACH (compile, &advisor->catalog.compiles)
        if (advisor_is_plain(*compile) && has_no_kernel(*compile) && !may_have_kernels(&advisor->catalog, *compile))
            VEC_PUSH(candidates, *compile);
}

static double device_side_s(const compile_list *compiles)
{
    double total_s = 0;

    VEC_EACH (compile, compiles)
        total_s +=
            compile_cpu_s(*compile) - (*compile)->phase_s[PHASE_HOST] - (*compile)->phase_s[PHASE_PREPROCESS] / 2;
    return total_s;
}

static double promise(struct advisor *advisor)
{
    AUTO_COMPILES compile_list candidates = {0};

    list_candidates(advisor, &candidates);
    return device_side_s(&candidates);
}

/* CMake puts its -x cu after the user's flags, where it would win. */
static struct change as_host_code(const compile_list *compiles)
{
    struct change change = change_of_variant((struct variant){.flags = AS_HOST_CODE}, LEVEL_SAME_PROGRAM);

    compiles_join(&change.flagged, compiles);
    VEC_EACH (compile, compiles) {
        const struct argument *language = command_find(&(*compile)->command, "-x");
        AUTO_FREE char *spelling = language ? recipe_spelling(&(*compile)->command, language) : NULL;

        if (spelling && !strings_contain(&change.remove_flags, spelling))
            strings_add(&change.remove_flags, spelling);
    }
    return change;
}

/* As C++ a file may compile and mean something else, since it loses CUDA's overloads and device variables. */
static void choose_fit(struct advisor *advisor, const compile_list *candidates, compile_list *fit)
{
    AUTO_CHANGE struct change all = as_host_code(candidates);
    AUTO_RECOMPILES recompile_list recompiles = {0};
    const char *first_doubt = NULL;

    recompiles_run(advisor->prober,
                   &(struct recompile_plan){"compiling as C++", &all, candidates, judge_form(&all),
                                            .differences = &all.proof.differences},
                   &recompiles);
    VEC_EACH (recompile, &recompiles) {
        if (!recompile->doubt)
            VEC_PUSH(fit, recompile->compile);
        else if (!first_doubt && recompile->culprits.count)
            first_doubt = recompile->doubt;
    }
    if (first_doubt)
        advisor_note(advisor, "Some files without kernels would be other programs as C++: %s.", first_doubt);
}

static void advise(struct advisor *advisor)
{
    AUTO_COMPILES compile_list candidates = {0}, fit = {0};
    AUTO_RECOMPILES recompile_list recompiles = {0};

    list_candidates(advisor, &candidates);
    double share_left = 1 - device_side_s(&candidates) / compiles_cpu_s(&candidates);
    if (advisor_may_spend(advisor,
                          judge_cost_s(&(struct change){.claim = LEVEL_SAME_PROGRAM}, &candidates, share_left),
                          "compiling the files without device code as C++"))
        choose_fit(advisor, &candidates, &fit);
    if (!fit.count)
        return;
    struct advice advice = advice_new("host_only", RISK_SAME_CODE, EFFORT_FLAGS);
    advice.change = as_host_code(&fit);
    advisor_take_all_time(advisor);
    judge_change(&advisor->catalog, &advice.change, &recompiles);
    VEC_EACH (recompile, &recompiles) {
        if (recompile_compiled(recompile))
            advice_add_saving(&advice, recompile->compile, &recompile->after, pace_of_machine(advisor));
        advice_add_place(&advice, advisor_place_of(advisor, recompile->compile));
    }
    AUTO_FREE char *names = compiles_name(&fit);
    advice.summary = xformat("Compile %s as C++", names);
    advice_say(
        &advice,
        "%s no device code, yet nvcc runs its two front ends and a device compile for each architecture. The "
        "host compiler alone takes %s. Use these flags, or name %s .cpp and include <cuda_runtime.h>.",
        fit.count == 1 ? "This file has" : "These files have", fit.count == 1 ? "it" : "them",
        fit.count == 1 ? "it" : "them");
    advice.is_measured = true;
    advisor_offer(advisor, &advice);
}

const struct advice_kind advise_host_only = {"host_only", promise, advise};

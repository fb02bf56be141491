/* A CUDA source with no device code, which the host compiler could take alone. */
#include "advice/advisor.h"
#include "base/path.h"
#include "nvcc/traits.h"

#include <string.h>

/* nvcc puts that header before every CUDA source. */
#define AS_HOST_CODE "-x c++ -include cuda_runtime.h"

static bool asks_for_nvcc(const struct source *source)
{
    return source && (strstr(source->text, "__CUDACC") || strstr(source->text, "__NVCC__"));
}

/* What the host compiler would read otherwise, with no error to say so. */
static bool depends_on_nvcc(const struct source *source, const struct command *command)
{
    const char *words = traits_is_relocatable(command) ? "__global__ __constant__ __managed__ __device__"
                                                       : "__global__ __constant__ __managed__";

    for (int at = 0; at < (int)source->tokens.count; at++)
        if (token_is(source, at, words) ||
            (token_is(source, at, "__device__") && !token_is(source, at - 1, "__host__") &&
             !token_is(source, at + 1, "__host__")))
            return true;
    return asks_for_nvcc(source) || strstr(source->text, "<<<");
}

/* The history knows the kernels only of a compile that goes on to machine code. */
static bool has_no_kernel(const struct compile *compile, const struct command *command)
{
    struct recipe recipe = {.command = *command, .target = targets_find(command, NULL)};

    return recipe_narrow_depth(&recipe) == DEPTH_CUBIN &&
           compile->code_bytes <= EMPTY_KERNEL_BYTES * traits_architectures(command);
}

static void list_candidates(struct advisor *advisor, compile_list *candidates)
{
    VEC_EACH (entry, &advisor->catalog.compiles) {
        const struct compile *compile = *entry;
        const struct command *command = catalog_command(&advisor->catalog, compile);
        const struct source *source = advisor_is_plain(advisor, compile) && has_no_kernel(compile, command)
                                          ? catalog_source(&advisor->catalog, compile->job.source)
                                          : NULL;

        if (source && !depends_on_nvcc(source, command))
            VEC_PUSH(candidates, compile);
    }
}

static bool is_read_by_any(const struct catalog *catalog, const char *path, const compile_list *compiles)
{
    VEC_EACH (compile, compiles)
        if (compiles_hold(catalog_readers(catalog, path), *compile))
            return true;
    return false;
}

/* As C++, a header's device variable would silently be one of the host's. */
static void drop_owners_of_variables(struct catalog *catalog, compile_list *candidates)
{
    VEC_EACH (path, &catalog->paths) {
        size_t kept = 0;

        if (!is_read_by_any(catalog, *path, candidates) ||
            !catalog_has_state(catalog, *path, "__device__ __constant__ __managed__"))
            continue;
        VEC_EACH (compile, candidates)
            if (!compiles_hold(catalog_readers(catalog, *path), *compile))
                candidates->at[kept++] = *compile;
        candidates->count = kept;
    }
}

/* Most such headers only hide `__device__`, but some change a type's layout. */
static void warn_of_headers(struct catalog *catalog, const compile_list *fit, struct advice *advice)
{
    AUTO_STRINGS struct strings headers = {0};

    VEC_EACH (path, &catalog->paths)
        if (is_read_by_any(catalog, *path, fit) && asks_for_nvcc(catalog_source(catalog, *path)))
            strings_add(&headers, path_base(*path));
    if (!headers.count)
        return;
    AUTO_FREE char *names = advice_list_names(&headers);
    advice->risk = ADVICE_EDIT;
    advice->warning =
        xformat("As C++ the files take other branches of %s, by __CUDACC__ or __NVCC__. Check that no type "
                "gets another size or alignment there.",
                names);
}

/* CMake puts it after the user's flags, where it would win. */
static json_t *language_flags(const struct catalog *catalog, const compile_list *fit)
{
    VEC_EACH (compile, fit)
        if (command_find(catalog_command(catalog, *compile), "-x"))
            return json_pack("[s]", "-x cu");
    return json_array();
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

static void advise(struct advisor *advisor)
{
    AUTO_COMPILES compile_list candidates = {0}, fit = {0};
    AUTO_ATTEMPTS attempt_list attempts = {0};

    list_candidates(advisor, &candidates);
    drop_owners_of_variables(&advisor->catalog, &candidates);
    if (!advisor_may_spend(advisor, compiles_cpu_s(&candidates) - device_side_s(&candidates),
                           "compiling the files without device code as C++"))
        return;
    attempts_run(&advisor->tasks, "compiling as C++", &(struct change){.flags = AS_HOST_CODE, .dropped = "-x"},
                 &candidates, &attempts);
    struct advice advice = advice_new("host_only", ADVICE_SAME_CODE, EFFORT_FLAGS);
    VEC_EACH (attempt, &attempts) {
        if (!attempt_changes_nothing(attempt))
            continue;
        VEC_PUSH(&fit, attempt->compile);
        advice_add_attempt(&advice, attempt, advisor_pace(advisor));
        advice_add_place(&advice, advisor_place_of(advisor, attempt->compile));
    }
    AUTO_FREE char *names = advice_list_sources(&fit);
    advice.summary = xformat("Compile %s as C++", names);
    advice_say(
        &advice,
        "%s no device code, yet nvcc runs its two front ends and a device compile for each architecture. The "
        "host compiler alone takes %s. Use these flags, or name %s .cpp and include <cuda_runtime.h>.",
        fit.count == 1 ? "This file has" : "These files have", fit.count == 1 ? "it" : "them",
        fit.count == 1 ? "it" : "them");
    advice_set_flags(&advice, AS_HOST_CODE, &fit);
    advice_set_fix(&advice, "remove_flags", language_flags(&advisor->catalog, &fit));
    warn_of_headers(&advisor->catalog, &fit, &advice);
    advice.is_measured = true;
    advisor_offer(advisor, &advice);
}

const struct advice_kind advise_host_only = {promise, advise};

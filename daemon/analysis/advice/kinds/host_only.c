/* A CUDA source with no device code, which the host compiler could take alone. */
#include "advice/device_guards.h"
#include "advice/pace.h"
#include "base/sentences.h"
#include "change/judge.h"

/* nvcc puts those headers before every CUDA source. Without math.h, abs and sqrt would lose their overloads. */
#define AS_HOST_CODE "-x c++ -include cuda_runtime.h -include math.h -include string.h"

/* A file with kernels is one only if they may all be its headers', and unused. Appends what must then be hidden. */
static void list_candidates(struct advisor *advisor, compile_list *candidates, node_list *hidden)
{
    VEC_EACH (compile, &advisor->catalog.compiles) {
        node_list own = {0};
        bool is_candidate = advisor_is_plain(*compile) && (*compile)->phase_s[PHASE_CICC] > 0 &&
                            device_guards_find(&advisor->catalog, *compile, &own) &&
                            (advisor_has_no_kernel(*compile) || own.count);

        if (is_candidate && device_guards_find(&advisor->catalog, *compile, hidden))
            VEC_PUSH(candidates, *compile);
        free(own.at);
    }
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

    node_list hidden = {0};

    list_candidates(advisor, &candidates, &hidden);
    free(hidden.at);
    return device_side_s(&candidates);
}

/* Appends the names of the headers that it edits. CMake puts its -x cu after the user's flags, where it would win.
 */
static struct change as_host_code(struct catalog *catalog, const compile_list *compiles, const node_list *hidden,
                                  struct strings *headers)
{
    struct change change = change_of_variant((struct variant){.flags = AS_HOST_CODE}, LEVEL_SAME_PROGRAM);
    AUTO_EDITS edit_list edits = {0};
    bool needs_macro = false;

    device_guards_edit(catalog, hidden, compiles, &edits, headers);
    change_add_opt_in_edits(&change, &edits);
    compiles_join(&change.flagged, compiles);
    VEC_EACH (compile, compiles) {
        const struct argument *language = command_find(&(*compile)->command, "-x");
        AUTO_FREE char *spelling = language ? recipe_spelling(&(*compile)->command, language) : NULL;

        if (spelling)
            strings_add_new(&change.remove_flags, spelling);
        needs_macro |= catalog_has_text(catalog, *compile, DEVICE_GUARD_MACRO, NULL);
    }
    if (edits.count || needs_macro)
        strings_add(&change.flags, "-D" DEVICE_GUARD_MACRO);
    return change;
}

/* The files that may still become C++, and why the first of the others can't. Owns its lists and its clause. */
struct choice {
    compile_list fit, unfit;
    node_list hidden;
    char *obstacle;
};

static void compile_as_cpp(struct advisor *advisor, const struct choice *choice, enum form form,
                           recompile_list *recompiles)
{
    AUTO_STRINGS struct strings headers = {0};
    AUTO_CHANGE struct change change = as_host_code(&advisor->catalog, &choice->fit, &choice->hidden, &headers);

    recompiles_fini(recompiles);
    recompiles_run(advisor->prober,
                   &(struct recompile_plan){"compiling as C++", &change, &choice->fit, form,
                                            .differences = form == FORM_USUAL ? NULL : &change.proof.differences},
                   recompiles);
}

/* A file that launches its header's kernels was never a saving. */
static void drop_doubted(struct choice *choice, const recompile_list *recompiles)
{
    choice->fit.count = 0;
    VEC_EACH (recompile, recompiles) {
        if (!recompile->doubt) {
            VEC_PUSH(&choice->fit, recompile->compile);
        } else if (advisor_has_no_kernel(recompile->compile)) {
            VEC_PUSH(&choice->unfit, recompile->compile);
            choice->obstacle = choice->obstacle ? choice->obstacle : xstrdup(recompile->doubt);
        }
    }
}

/* As C++ a file may also compile and mean something else, since it loses CUDA's overloads and device variables. */
static void choose_fit(struct advisor *advisor, struct choice *choice)
{
    AUTO_RECOMPILES recompile_list recompiles = {0};
    bool has_learned = true;

    for (int round = 1; has_learned; round++) {
        compile_as_cpp(advisor, choice, FORM_USUAL, &recompiles);
        has_learned = false;
        VEC_EACH (recompile, &recompiles)
            if (round < MOST_GUARD_ROUNDS && recompile->after.result == RESULT_FAILED &&
                advisor_has_no_kernel(recompile->compile))
                has_learned |= device_guards_learn(&advisor->catalog, recompile->compile, recompile->after.messages,
                                                   &choice->hidden);
    }
    drop_doubted(choice, &recompiles);
    if (device_side_s(&choice->fit) < advisor->least_s) {
        choice->fit.count = 0;
        return;
    }
    compile_as_cpp(advisor, choice, FORM_COMPARABLE, &recompiles);
    drop_doubted(choice, &recompiles);
}

static void conclude(struct advisor *advisor, const struct choice *choice)
{
    struct advice advice = advice_new("host_only", RISK_SAME_CODE, EFFORT_FLAGS);
    AUTO_RECOMPILES recompile_list recompiles = {0};
    AUTO_STRINGS struct strings headers = {0};
    bool is_one = choice->fit.count == 1;

    advice.change = as_host_code(&advisor->catalog, &choice->fit, &choice->hidden, &headers);
    advisor_take_all_time(advisor);
    judge_change(&advisor->catalog, &advice.change, &recompiles);
    VEC_EACH (recompile, &recompiles) {
        if (recompile_compiled(recompile))
            advice_add_saving(&advice, recompile->compile, &recompile->after,
                              pace_of_recompile(advisor, recompile));
        advice_add_place(&advice, advisor_place_of(advisor, recompile->compile));
    }
    AUTO_FREE char *names = compiles_name(&choice->fit), *edited = sentences_list(&headers);
    advice.summary = xformat("Compile %s as C++", names);
    advice_say(
        &advice,
        "%s no device code, yet nvcc runs its two front ends and a device compile for each architecture. The "
        "host compiler alone takes %s, given the headers that nvcc puts before every source.",
        is_one ? "This file has" : "These files have", is_one ? "it" : "them");
    if (headers.count)
        advice_say(&advice,
                   "What only nvcc can read in %s goes under #ifndef " DEVICE_GUARD_MACRO
                   ", which no other file defines.",
                   edited);
    advice.is_measured = true;
    advisor_offer(advisor, &advice);
}

static void advise(struct advisor *advisor)
{
    struct choice choice = {0};

    list_candidates(advisor, &choice.fit, &choice.hidden);
    double share_left = 1 - device_side_s(&choice.fit) / compiles_cpu_s(&choice.fit);
    if (advisor_may_spend(advisor,
                          judge_cost_s(&(struct change){.claim = LEVEL_SAME_PROGRAM}, &choice.fit, share_left),
                          "compiling the files without device code as C++")) {
        choose_fit(advisor, &choice);
        if (choice.fit.count)
            conclude(advisor, &choice);
    }
    AUTO_FREE char *names = compiles_name(&choice.unfit), *summary = xformat("Compile %s as C++", names);
    advisor_leave(advisor, (struct left_saving){"host_only", summary, choice.obstacle, device_side_s(&choice.unfit),
                                                .compiles = &choice.unfit});
    compiles_fini(&choice.fit);
    compiles_fini(&choice.unfit);
    free(choice.hidden.at);
    free(choice.obstacle);
}

const struct advice_kind advise_host_only = {"host_only", promise, advise, .is_certain = true, .lowers_peak = true};

/* The template parameter that the kernel gains least from becomes an argument, so its instantiations become one. */
#include "nvcc/demangle.h"
#include "nvcc/name_tree.h"
#include "search/fix.h"
#include "search/remedies/demotion.h"
#include "search/remedies/remedies.h"

#include <math.h>
#include <string.h>

struct candidate {
    const struct template_parameter *parameter;
    double share;    /* of the compile, that it is expected to save */
    double likeness; /* of the kernels that become one: the smallest's code over the largest's */
    size_t kernels_left;
};

static bool differ_only_in(const parameter_list *parameters, const struct template_parameter *parameter, size_t one,
                           size_t other)
{
    VEC_EACH (rest, parameters)
        if (rest != parameter && rest->value_of[one] != rest->value_of[other])
            return false;
    return true;
}

/* Of the kernels that become one, the costliest is taken to stay. They come costliest first. */
static struct candidate weigh(const struct search *search, const part_list *kernels,
                              const parameter_list *parameters, const struct template_parameter *parameter)
{
    double small_bytes = 0, large_bytes = 0;
    part_list gone = {0};

    for (size_t i = 0; i < kernels->count; i++) {
        size_t first = 0;

        while (!differ_only_in(parameters, parameter, first, i))
            first++;
        if (first == i)
            continue;
        VEC_PUSH(&gone, kernels->at[i]);
        small_bytes += fmin(kernels->at[i]->weights.code, kernels->at[first]->weights.code);
        large_bytes += fmax(kernels->at[i]->weights.code, kernels->at[first]->weights.code);
    }
    struct candidate candidate = {parameter, remedy_share(search, &gone),
                                  large_bytes > 0 ? small_bytes / large_bytes : 0, kernels->count - gone.count};
    free(gone.at);
    return candidate;
}

/* Where a value changes little of the code, the kernel gains little from knowing it. */
static int least_gain_first(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;

    if ((a->share >= CAUSE_SHARE) != (b->share >= CAUSE_SHARE))
        return a->share >= CAUSE_SHARE ? -1 : 1;
    return a->likeness != b->likeness ? (a->likeness < b->likeness) - (a->likeness > b->likeness)
                                      : (int)(a->parameter - b->parameter);
}

/* The kernel's name without the parameter's value, which is put in `value` unless the name lacks it already. */
static char *name_without(const char *symbol, const struct template_parameter *parameter, long long *value)
{
    AUTO_FREE char *full = demangle_comparable(symbol), *bare = demangle_without_signature(full);
    struct text name = {0};
    struct name_tree tree;

    name_tree_init(&tree, bare);
    text_add(&name, bare, strcspn(bare, "<"));
    VEC_EACH (argument, &tree.arguments) {
        const struct name_tree *own =
            value && argument - tree.arguments.at == parameter->position ? argument : NULL;

        if (own && parameter->traits)
            own = (size_t)parameter->traits_position < own->arguments.count
                      ? &own->arguments.at[parameter->traits_position]
                      : NULL;
        if (!own) {
            text_printf(&name, " %.*s", (int)argument->length, argument->text);
            continue;
        }
        const char *cast_end = memrchr(own->text, ')', own->length), *rest = own->text + own->length;
        *value = starts_with(own->text, "true") ? 1 : strtoll(cast_end ? cast_end + 1 : own->text, NULL, 10);
        if (parameter->traits)
            text_printf(&name, " %.*s%.*s", (int)(own->text - argument->text), argument->text,
                        (int)(argument->text + argument->length - rest), rest);
    }
    name_tree_fini(&tree);
    return text_take(&name);
}

/* See `successors` in struct remedy. */
static json_t *list_successors(const part_list *kernels, const struct template_parameter *parameter,
                               const struct probe *probe, const struct demotion *demotion)
{
    json_t *successors = json_object();
    struct table by_name = {0};
    kernel_list after = {0};
    long long value = 0;

    probe_read_kernels(probe, &after);
    VEC_EACH (kernel, &after) {
        AUTO_FREE char *name = name_without(kernel->symbol, parameter, parameter->traits ? &value : NULL);

        table_set(&by_name, name, strlen(name), kernel);
    }
    VEC_EACH (kernel, kernels) {
        AUTO_FREE char *name = name_without((*kernel)->symbol, parameter, &value),
                       *old = demangle_comparable((*kernel)->symbol);
        const struct kernel *successor = table_get(&by_name, name, strlen(name));
        size_t count = successor && !demotion->derivation ? successor->parameter_bytes.count : 0;

        if (successor)
            json_object_set_new(successors, old,
                                json_pack("{s:o,s:I,s:i}", "symbol", json_of_string(successor->symbol), "value",
                                          (json_int_t)value, "bytes",
                                          count ? (int)successor->parameter_bytes.at[count - 1] : 0));
    }
    table_fini(&by_name);
    cubin_free_kernels(&after);
    return successors;
}

static void describe(const struct search *search, const part_list *kernels, const struct candidate *candidate,
                     const struct demotion *demotion, struct remedy *remedy)
{
    AUTO_FREE char *kernel = chains_kernel_name(kernels->at[0]->chain);
    const char *name = candidate->parameter->name;
    struct change *change = &remedy->fix.change;

    remedy->summary = xformat("Make %s a run-time value of %s, which leaves %zu of its %zu kernels", name, kernel,
                              candidate->kernels_left, kernels->count);
    remedy->gives_up =
        xformat("The kernel no longer knows %s when it is compiled, which may cost speed and registers.", name);
    if (demotion->derivation)
        change_ask_to_check(
            change, "The kernel now computes %s as `%s`; check that its arguments hold what the host tested.", name,
            demotion->derivation);
    change_ask_to_check(change, "Any other file that names %s needs the same edit.", kernel);
    if (search->runs_fixes)
        remedy->successors = list_successors(kernels, candidate->parameter, remedy->fix.probe, demotion);
    else
        change_ask_to_check(change, "--verify runs it on the GPU, and gives its price.");
}

/* Returns whether a compile was spent on it. */
static bool try_candidate(struct trial *trial, const part_list *kernels, const struct candidate *candidate,
                          struct finding *finding)
{
    const struct search *search = trial->search;
    struct demotion demotion = {0};
    bool is_possible = kernels->count && demotion_plan(&demotion, chains_definition(kernels->at[0]->chain),
                                                       candidate->parameter, &search->subject.program);
    AUTO_CHANGE struct change change = {0};

    change_add_edits(&change, &demotion.edits);
    struct probe *probe = is_possible ? fix_try(trial, &change) : NULL;
    const struct measurement *after = probe ? trial_result(trial, probe) : NULL;
    /* One kernel may have to hold the code of all that it replaces. */
    if (after && after->result == RESULT_OK &&
        (search->stopped || symptom_figure(METRIC_CODE, after, NULL) <=
                                (1 - ADVICE_SHARE) * symptom_figure(METRIC_CODE, search->baseline, NULL))) {
        struct remedy *remedy =
            remedy_add(search, finding, REMEDY_RUNTIME_PARAMETER, change_copy(&change), probe, candidate->share);

        describe(search, kernels, candidate, &demotion, remedy);
    }
    demotion_fini(&demotion);
    return is_possible;
}

/* It changes the kernels that run, so it is no answer for a workload. With a GPU to choose, several are offered. */
void remedy_runtime_parameters(struct trial *trial, const struct family *family, struct finding *finding)
{
    const struct search *search = trial->search;
    size_t known = finding->remedies.count, tried = 0;
    VEC(struct candidate) candidates = {0};
    parameter_list parameters = {0};
    part_list kernels = {0};

    if (search->subject.question->workload || !chains_definition(family->kernels.at[0]->chain))
        return;
    VEC_EACH (kernel, &family->row->parts)
        if (kernel->chain)
            VEC_PUSH(&kernels, kernel);
    parameters_find(&parameters, &kernels, &search->subject.program, NULL);
    VEC_EACH (parameter, &parameters)
        VEC_PUSH(&candidates, weigh(search, &kernels, &parameters, parameter));
    VEC_SORT(&candidates, least_gain_first);
    VEC_EACH (candidate, &candidates)
        if (candidate->share >= ADVICE_SHARE && tried < MOST_RUNTIME_PARAMETERS &&
            (search->runs_fixes || finding->remedies.count == known))
            tried += try_candidate(trial, &kernels, candidate, finding);
    free(candidates.at);
    parameters_fini(&parameters);
    free(kernels.at);
}

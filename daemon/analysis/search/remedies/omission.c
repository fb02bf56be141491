#include "search/remedies/omission.h"

#include "base/sentences.h"
#include "profile/unused.h"
#include "search/remedies/remedies.h"
#include "source/template_lists.h"

#include <string.h>

/* Takes the list. */
static bool begin(struct omission *omission, part_list instances, const struct search *search)
{
    *omission = (struct omission){instances.count ? chains_definition(instances.at[0]->chain) : NULL,
                                  .instances = instances};
    if (omission->kernel)
        parameters_find(&omission->parameters, &instances, &search->subject.program,
                        search->subject.question->workload);
    return omission->kernel != NULL;
}

static part_list instances_of(const struct row *row)
{
    part_list instances = {0};

    VEC_EACH (part, &row->parts)
        if (part->chain && !row->is_library)
            VEC_PUSH(&instances, part);
    return instances;
}

/* A pack has no one name, a lambda's type none at all, and an argument of a class needs a member that tells it. */
static bool can_be_tested(const struct template_parameter *parameter)
{
    VEC_EACH (value, &parameter->values)
        if (value->text[0] == '<' || strpbrk(value->text, "[{"))
            return false;
    return !parameter->traits || template_lists_member(parameter->traits, parameter->traits_position) != NO_TOKEN;
}

static bool names(const struct omitted_values *term, size_t instance)
{
    int value = term->parameter->value_of[instance];

    return value != NO_VALUE && term->is_omitted[value];
}

/* Appends the instances that go by the terms so far, or by one more, which may be NULL. */
static void list_omitted(const struct omission *omission, const struct omitted_values *more, part_list *omitted)
{
    for (size_t i = 0; i < omission->instances.count; i++) {
        bool goes = more && names(more, i);

        VEC_EACH (term, &omission->terms)
            goes |= names(term, i);
        if (goes)
            VEC_PUSH(omitted, omission->instances.at[i]);
    }
}

/* `half` is that of the number of values, rounded either way. */
typedef void value_chooser(const struct template_parameter *parameter, size_t half, bool *is_omitted);

static bool has_term(const struct omission *omission, const struct template_parameter *parameter)
{
    VEC_EACH (term, &omission->terms)
        if (term->parameter == parameter)
            return true;
    return false;
}

/* The more goes the better, but without a workload only until it is worth a switch. */
static bool is_better(const struct search *search, const part_list *omitted, const part_list *best)
{
    double share = remedy_share(search, omitted), best_share = remedy_share(search, best);

    return !search->subject.question->workload && share >= SWITCH_SHARE && best_share >= SWITCH_SHARE
               ? share < best_share
               : share > best_share;
}

/* The order in which they were chosen goes by measured seconds, and the patch should be the same each time. */
static int as_declared(const void *first, const void *second)
{
    return (int)(((const struct omitted_values *)first)->parameter -
                 ((const struct omitted_values *)second)->parameter);
}

/* Adds the best term, if any leaves out more and not everything. */
static bool add_best_term(struct omission *omission, const struct search *search, value_chooser *choose)
{
    struct omitted_values best = {0};
    part_list most = {0};

    for (size_t i = 0; i < 2 * omission->parameters.count; i++) {
        const struct template_parameter *parameter = &omission->parameters.at[i / 2];
        struct omitted_values term = {parameter, xcalloc(parameter->values.count, sizeof(bool))};
        part_list omitted = {0};

        if (can_be_tested(parameter) && !has_term(omission, parameter))
            choose(parameter, (parameter->values.count + i % 2) / 2, term.is_omitted);
        list_omitted(omission, &term, &omitted);
        bool is_best = omitted.count > omission->omitted.count && omitted.count < omission->instances.count &&
                       (!best.parameter || is_better(search, &omitted, &most));
        free(is_best ? best.is_omitted : term.is_omitted);
        free(is_best ? most.at : omitted.at);
        if (is_best) {
            best = term;
            most = omitted;
        }
    }
    if (!best.parameter)
        return false;
    VEC_PUSH(&omission->terms, best);
    VEC_SORT(&omission->terms, as_declared);
    free(omission->omitted.at);
    omission->omitted = most;
    return true;
}

static void choose_unused(const struct template_parameter *parameter, size_t half, bool *is_omitted)
{
    (void)half;
    for (size_t i = 0; i < parameter->values.count; i++)
        is_omitted[i] = !parameter->values.at[i].is_used;
}

/* Where each value is used by some kernel, but few of their combinations are, those are named one by one. */
static void keep_only_used(struct omission *omission, const struct search *search)
{
    const struct workload *workload = search->subject.question->workload;
    bool is_possible = true;
    part_list unused = {0};

    unused_list(&omission->instances, workload, &unused);
    VEC_EACH (parameter, &omission->parameters)
        is_possible &= can_be_tested(parameter);
    if (!is_possible || !omission->parameters.count ||
        omission->instances.count - unused.count > MOST_KEPT_KERNELS ||
        remedy_share(search, &unused) < remedy_share(search, &omission->omitted) + NEAR_SHARE) {
        free(unused.at);
        return;
    }
    while (omission->terms.count)
        free(omission->terms.at[--omission->terms.count].is_omitted);
    VEC_EACH (parameter, &omission->parameters)
        VEC_PUSH(&omission->terms,
                 (struct omitted_values){parameter, xcalloc(parameter->values.count, sizeof(bool))});
    for (size_t i = 0; i < omission->instances.count; i++)
        if (workload_ran(workload, omission->instances.at[i]->symbol))
            VEC_PUSH(&omission->kept, i);
    free(omission->omitted.at);
    omission->omitted = unused;
}

bool omission_of_unused(struct omission *omission, const struct row *row, const struct search *search)
{
    bool is_any_used = false;

    /* A list doesn't say which device functions ran. */
    if (!begin(omission, instances_of(row), search) || omission->instances.at[0]->is_function)
        return false;
    VEC_EACH (kernel, &omission->instances)
        is_any_used |= workload_ran(search->subject.question->workload, (*kernel)->symbol);
    while (is_any_used && add_best_term(omission, search, choose_unused))
        continue;
    if (is_any_used)
        keep_only_used(omission, search);
    for (size_t i = 0; !is_any_used && i < omission->instances.count; i++)
        VEC_PUSH(&omission->omitted, omission->instances.at[i]);
    return omission->omitted.count > 0;
}

/* A feature is turned off, and of sizes the large ones go: those are the switches that a person would write. */
static void choose_costlier_half(const struct template_parameter *parameter, size_t half, bool *is_omitted)
{
    size_t count = parameter->values.count;

    for (size_t i = 0; i < count; i++) {
        size_t costlier = 0;

        for (size_t other = 0; other < count; other++)
            costlier += parameter_is_bool(parameter) || parameter_is_number(parameter) ||
                                parameter->values.at[other].cpu_s == parameter->values.at[i].cpu_s
                            ? other > i
                            : parameter->values.at[other].cpu_s > parameter->values.at[i].cpu_s;
        is_omitted[i] = costlier < half;
    }
}

bool omission_widen(struct omission *omission, const struct search *search)
{
    return omission->terms.count < MOST_SWITCHED_PARAMETERS &&
           add_best_term(omission, search, choose_costlier_half);
}

bool omission_of_costliest(struct omission *choice, const struct family *family, const struct search *search)
{
    part_list instances = {0};

    VEC_EACH (kernel, &family->kernels)
        VEC_PUSH(&instances, *kernel);
    if (!begin(choice, instances, search))
        return false;
    while (remedy_share(search, &choice->omitted) < SWITCH_SHARE && omission_widen(choice, search))
        continue;
    return choice->omitted.count > 0;
}

static void add_like_term(struct omission *omission, const struct template_parameter *parameter,
                          const struct omitted_values *chosen)
{
    struct omitted_values term = {parameter, xcalloc(parameter->values.count, sizeof(bool))};
    size_t omitted = 0;

    for (size_t i = 0; i < parameter->values.count; i++) {
        int value = parameter_find_value(chosen->parameter, parameter->values.at[i].text);

        term.is_omitted[i] = value != NO_VALUE && chosen->is_omitted[value];
        omitted += term.is_omitted[i];
    }
    if (omitted && omitted < parameter->values.count)
        VEC_PUSH(&omission->terms, term);
    else
        free(term.is_omitted);
}

bool omission_of_chosen(struct omission *omission, const struct row *row, const struct omission *choice,
                        const struct search *search)
{
    bool is_in_choice = false;

    if (!begin(omission, instances_of(row), search))
        return false;
    VEC_EACH (kernel, &choice->omitted)
        is_in_choice |= chains_definition((*kernel)->chain) == omission->kernel;
    VEC_EACH (chosen, &choice->terms)
        VEC_EACH (parameter, &omission->parameters)
            if (is_in_choice && equals(parameter->name, chosen->parameter->name) && can_be_tested(parameter))
                add_like_term(omission, parameter, chosen);
    list_omitted(omission, NULL, &omission->omitted);
    return omission->omitted.count > 0;
}

/* An enumerator and a type are spelled alike, so the declaration tells. */
static bool is_type(const struct omission *omission, const struct template_parameter *parameter)
{
    const struct node *owner = parameter->traits ? parameter->traits : omission->kernel;
    int first =
        template_lists_parameter(owner, parameter->traits ? parameter->traits_position : parameter->position).first;

    return !parameter_is_bool(parameter) && !parameter_is_number(parameter) &&
           (first == NO_TOKEN || token_is(owner->source, first, "typename class"));
}

/* Each of these gives C++ that the caller frees. */
static char *operand_of(const char *spelling)
{
    return xformat(strpbrk(spelling, " !&|<>=?^") ? "(%s)" : "%s", spelling);
}

static char *test_value(const struct omission *omission, const struct template_parameter *parameter,
                        const char *spelling, size_t value)
{
    AUTO_FREE char *operand = operand_of(spelling);
    const char *text = parameter->values.at[value].text;

    return is_type(omission, parameter)   ? xformat("std::is_same_v<%s, %s>", spelling, text)
           : parameter_is_bool(parameter) ? xformat("%s%s", equals(text, "true") ? "" : "!", operand)
                                          : xformat("%s == %s", operand, text);
}

/* The shortest of a bound, the values that go, and those that stay. */
static char *test_term(const struct omission *omission, const struct omitted_values *term, const char *spelling)
{
    const struct template_parameter *parameter = term->parameter;
    size_t count = parameter->values.count, omitted = 0, kept_below = 0;
    AUTO_FREE char *operand = operand_of(spelling);
    AUTO_STRINGS struct strings tests = {0};

    for (size_t i = 0; i < count; i++) {
        omitted += term->is_omitted[i];
        kept_below += !omitted;
    }
    if (parameter_is_number(parameter) && omitted > 1 && kept_below > 1 && kept_below + omitted == count)
        return xformat("%s > %s", operand, parameter->values.at[kept_below - 1].text);
    bool lists_kept = omitted > count - omitted;
    for (size_t i = 0; i < count; i++)
        if (term->is_omitted[i] != lists_kept)
            strings_add_owned(&tests, test_value(omission, parameter, spelling, i));
    AUTO_FREE char *any = sentences_join(&tests, " || ");
    return xformat(lists_kept ? "!(%s)" : "%s", any);
}

/* NULL when the spellings rule the instance out. */
static char *test_instance(const struct omission *omission, const struct strings *spellings, size_t instance)
{
    AUTO_STRINGS struct strings tests = {0};

    for (size_t i = 0; i < spellings->count; i++) {
        const struct template_parameter *parameter = omission->terms.at[i].parameter;
        int spelled = parameter_find_value(parameter, spellings->at[i]), value = parameter->value_of[instance];

        if (spelled == NO_VALUE && value != NO_VALUE)
            strings_add_owned(&tests, test_value(omission, parameter, spellings->at[i], (size_t)value));
        else if (spelled != value)
            return NULL;
    }
    return sentences_join(&tests, " && ");
}

static char *test_not_kept(const struct omission *omission, const struct strings *spellings)
{
    AUTO_STRINGS struct strings tests = {0};

    VEC_EACH (instance, &omission->kept) {
        AUTO_FREE char *test = test_instance(omission, spellings, *instance);

        if (equals(test, ""))
            return xstrdup("");
        if (test)
            strings_add_owned(&tests, xformat("!(%s)", test));
    }
    return tests.count ? sentences_join(&tests, " && ") : xstrdup("true");
}

char *omission_condition(const struct omission *omission, const struct strings *spellings)
{
    AUTO_STRINGS struct strings tests = {0};

    if (omission->kept.count || !omission->terms.count)
        return test_not_kept(omission, spellings);
    for (size_t i = 0; i < spellings->count; i++) {
        const struct omitted_values *term = &omission->terms.at[i];
        int spelled = parameter_find_value(term->parameter, spellings->at[i]);

        if (spelled == NO_VALUE)
            strings_add_owned(&tests, test_term(omission, term, spellings->at[i]));
        else if (term->is_omitted[spelled])
            return xstrdup("true");
    }
    return sentences_join(&tests, " || ");
}

void omission_fini(struct omission *omission)
{
    VEC_EACH (term, &omission->terms)
        free(term->is_omitted);
    free(omission->terms.at);
    free(omission->kept.at);
    free(omission->instances.at);
    free(omission->omitted.at);
    parameters_fini(&omission->parameters);
}

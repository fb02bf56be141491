#include "profile/parameters.h"

#include "nvcc/demangle.h"
#include "nvcc/name_tree.h"

#include <ctype.h>
#include <string.h>

struct finder {
    const part_list *kernels;
    const struct program *program;
    const struct workload *workload;
    parameter_list *parameters;
};

/* Points into the kernel's chain, or is NULL. */
static const char *argument_named(const struct part *kernel, const char *name)
{
    for (size_t i = 0; kernel->chain && i < kernel->chain->parameters.count; i++) {
        const char *parameter = kernel->chain->parameters.at[i];

        if (starts_with(parameter, name) && parameter[strlen(name)] == '=')
            return parameter + strlen(name) + 1;
    }
    return NULL;
}

/* The caller frees it. NULL when the kernel lacks the parameter. */
static char *value_in(const struct part *kernel, const struct template_parameter *parameter)
{
    const char *whole = argument_named(kernel, parameter->declared);
    struct name_tree tree;

    if (!whole || !parameter->traits)
        return whole ? xstrdup(whole) : NULL;
    name_tree_init(&tree, whole);
    const struct name_tree *argument = (size_t)parameter->traits_position < tree.arguments.count
                                           ? &tree.arguments.at[parameter->traits_position]
                                           : NULL;
    char *value = argument ? xstrndup(argument->text, argument->length) : NULL;
    name_tree_fini(&tree);
    return value;
}

int parameter_find_value(const struct template_parameter *parameter, const char *text)
{
    for (size_t i = 0; text && i < parameter->values.count; i++)
        if (equals(parameter->values.at[i].text, text))
            return (int)i;
    return NO_VALUE;
}

static int by_number(const void *first, const void *second)
{
    const char *a = ((const struct template_value *)first)->text,
               *b = ((const struct template_value *)second)->text;
    double difference = strtod(a, NULL) - strtod(b, NULL);

    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(a, b);
}

static void parameter_fini(struct template_parameter *parameter)
{
    VEC_EACH (value, &parameter->values)
        free(value->text);
    free(parameter->values.at);
    free(parameter->value_of);
    free(parameter->name);
    free(parameter->declared);
}

/* Takes the parameter, and keeps it if it has several values. */
static void add_parameter(const struct finder *finder, struct template_parameter parameter)
{
    const part_list *kernels = finder->kernels;

    VEC_EACH (kernel, kernels) {
        AUTO_FREE char *text = value_in(*kernel, &parameter);

        if (text && parameter_find_value(&parameter, text) == NO_VALUE)
            VEC_PUSH(&parameter.values, (struct template_value){.text = xstrdup(text)});
    }
    VEC_SORT(&parameter.values, by_number);
    parameter.value_of = xcalloc(kernels->count, sizeof(int));
    for (size_t i = 0; i < kernels->count; i++) {
        AUTO_FREE char *text = value_in(kernels->at[i], &parameter);
        int index = parameter.value_of[i] = parameter_find_value(&parameter, text);

        if (index == NO_VALUE || !parameter.values.at)
            continue;
        parameter.values.at[index].count++;
        parameter.values.at[index].cpu_s += kernels->at[i]->full_cpu_s;
        parameter.values.at[index].is_used |=
            finder->workload && workload_ran(finder->workload, kernels->at[i]->symbol);
    }
    if (parameter.values.count > 1)
        VEC_PUSH(finder->parameters, parameter);
    else
        parameter_fini(&parameter);
}

/* The user's class template of which every kernel's argument is an instantiation, or NULL. */
static const struct node *traits_of(const struct finder *finder, const char *declared)
{
    const char *first = argument_named(finder->kernels->at[0], declared);
    size_t length = strcspn(first, "<");
    AUTO_FREE char *name = demangle_plain_name(first);
    const struct node *class = table_get(&finder->program->classes, name, strlen(name));

    VEC_EACH (kernel, finder->kernels) {
        const char *other = argument_named(*kernel, declared);

        if (other && (strncmp(other, first, length + 1) != 0 || !ends_with(other, ">")))
            return NULL;
    }
    while (class && token_is(class->source, class->name + 1, "<")) /* a specialisation */
        class = class->namesake;
    return class && !class->source->is_library && token_is(class->source, class->first, "template") ? class : NULL;
}

/* A class's `kN_` is what its users call `kN`. The caller frees it. */
static char *name_in_traits(const struct finder *finder, const struct template_parameter *parameter, int token)
{
    const struct source *source = parameter->traits->source;
    int member = template_lists_member(parameter->traits, parameter->traits_position);
    int named = member == NO_TOKEN ? token : member;
    AUTO_FREE char *name =
        named == NO_TOKEN ? xformat("%d", parameter->traits_position + 1) : tokens_text(source, named, named);
    bool is_taken = named == NO_TOKEN || argument_named(finder->kernels->at[0], name);

    VEC_EACH (known, finder->parameters)
        is_taken |= equals(known->name, name);
    return is_taken ? xformat("%s::%s", parameter->declared, name) : xstrdup(name);
}

void parameters_find(parameter_list *parameters, const part_list *kernels, const struct program *program,
                     const struct workload *workload)
{
    const struct finder finder = {kernels, program, workload, parameters};
    const struct chain *chain = kernels->count ? kernels->at[0]->chain : NULL;

    for (int position = 0; chain && (size_t)position < chain->parameters.count; position++) {
        const char *text = chain->parameters.at[position];
        AUTO_FREE char *declared = xstrndup(text, strcspn(text, "="));
        const struct node *traits = strchr(text, '=') ? traits_of(&finder, declared) : NULL;
        range_list members = {0};

        if (traits)
            template_lists_parameters(traits, &members);
        else
            add_parameter(&finder,
                          (struct template_parameter){xstrdup(declared), xstrdup(declared), .position = position});
        for (size_t i = 0; i < members.count; i++) {
            struct template_parameter member = {NULL, xstrdup(declared), position, traits,
                                                .traits_position = (int)i};

            member.name = name_in_traits(&finder, &member, template_lists_name(traits->source, members.at[i]));
            add_parameter(&finder, member);
        }
        free(members.at);
    }
}

void parameters_fini(parameter_list *parameters)
{
    VEC_EACH (parameter, parameters)
        parameter_fini(parameter);
    free(parameters->at);
    *parameters = (parameter_list){0};
}

struct token_range parameter_argument_at(const struct template_parameter *parameter, struct template_use use)
{
    if (!parameter->traits)
        return template_use_argument(use, parameter->position);
    struct template_use traits = template_use_behind(use, parameter->position, parameter->traits);
    return traits.source ? template_use_argument(traits, parameter->traits_position)
                         : (struct token_range){NO_TOKEN, NO_TOKEN};
}

bool parameter_is_number(const struct template_parameter *parameter)
{
    const char *text = parameter->values.at->text;

    return isdigit((unsigned char)text[text[0] == '-']);
}

bool parameter_is_bool(const struct template_parameter *parameter)
{
    return among(parameter->values.at->text, "false true");
}

static int by_cost(const void *first, const void *second)
{
    double a = json_get_number(*(json_t *const *)first, "cpu_s"),
           b = json_get_number(*(json_t *const *)second, "cpu_s");

    return (a < b) - (a > b);
}

json_t *parameters_json(const parameter_list *parameters, const struct workload *workload)
{
    json_t *all = json_array();

    VEC_EACH (parameter, parameters) {
        json_t *values = json_array();

        VEC_EACH (value, &parameter->values)
            json_array_append_new(values,
                                  json_pack("{s:o,s:I,s:o,s:o*}", "value", json_of_string(value->text), "count",
                                            (json_int_t)value->count, "cpu_s", json_of_seconds(value->cpu_s),
                                            "used", workload ? json_boolean(value->is_used) : NULL));
        json_sort(values, by_cost);
        json_array_append_new(all, json_pack("{s:o,s:I,s:o}", "name", json_of_string(parameter->name), "factor",
                                             (json_int_t)parameter->values.count, "values", values));
    }
    return all;
}

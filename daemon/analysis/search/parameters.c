#include "search/parameters.h"

#include "base/units.h"
#include "nvcc/demangle.h"

#include <string.h>

enum { MOST_TOLD = 5, MOST_VALUE_BYTES = 40 };

struct value {
    const char *text; /* points into a chain */
    size_t count;
    double cpu_s;
};

typedef VEC(struct value) value_list;

static int by_cost(const void *first, const void *second)
{
    const struct value *a = first, *b = second;

    return (a->cpu_s < b->cpu_s) - (a->cpu_s > b->cpu_s);
}

/* `prefix` is the parameter's name with its '='. */
static void list_values(const struct family *family, const char *prefix, value_list *values)
{
    struct table known = {0};

    VEC_EACH (kernel, &family->kernels) {
        VEC_EACH (parameter, &(*kernel)->chain->parameters) {
            if (!starts_with(*parameter, prefix))
                continue;
            size_t index = table_get_index_or(&known, *parameter, strlen(*parameter), values->count);
            if (index >= values->count) {
                table_set_index(&known, *parameter, strlen(*parameter), (int)index);
                VEC_PUSH(values, (struct value){.text = *parameter + strlen(prefix)});
            }
            struct value *value = &values->at[index];
            value->count++;
            value->cpu_s += (*kernel)->cpu_s;
        }
    }
    VEC_SORT(values, by_cost);
    table_fini(&known);
}

static json_t *values_json(const value_list *values)
{
    json_t *array = json_array();

    VEC_EACH (value, values)
        json_array_append_new(array, json_pack("{s:o,s:I,s:o}", "value", json_of_string(value->text), "count",
                                               (json_int_t)value->count, "cpu_s", json_of_seconds(value->cpu_s)));
    return array;
}

static void say_values(struct text *sentence, const char *name, const value_list *values)
{
    const struct value *ends[] = {values->at, &values->at[values->count - 1]};

    text_printf(sentence, "%s%s has %zu values (", sentence->length ? "; " : "", name, values->count);
    for (size_t i = 0; i < COUNT(ends); i++) {
        AUTO_FREE char *text = demangle_short(ends[i]->text);

        text_printf(sentence, "%.*s%s costs %s%s", MOST_VALUE_BYTES, text,
                    strlen(text) > MOST_VALUE_BYTES ? "..." : "", units_duration(ends[i]->cpu_s).text,
                    i ? ")" : ", ");
    }
}

json_t *parameters_explain(const struct family *family, struct finding *finding)
{
    AUTO_TEXT struct text sentence = {0};
    json_t *all = json_array();

    VEC_EACH (parameter, &family->kernels.at[0]->chain->parameters) {
        AUTO_FREE char *name = xstrndup(*parameter, strcspn(*parameter, "="));
        AUTO_FREE char *prefix = xformat("%s=", name);
        value_list values = {0};

        list_values(family, prefix, &values);
        if (values.count > 1 && json_array_size(all) < MOST_TOLD)
            say_values(&sentence, name, &values);
        if (values.count > 1)
            json_array_append_new(all, json_pack("{s:o,s:I,s:o}", "name", json_of_string(name), "factor",
                                                 (json_int_t)values.count, "values", values_json(&values)));
        free(values.at);
    }
    if (sentence.length)
        finding_say(finding, "Of the kernel's parameters, %s.", sentence.data);
    return all;
}

#include "profile/unused.h"

#include "profile/full_costs.h"
#include "profile/parameters.h"

void unused_list(const part_list *kernels, const struct workload *workload, part_list *unused)
{
    VEC_EACH (kernel, kernels)
        if (!(*kernel)->is_function && !workload_ran(workload, (*kernel)->symbol))
            VEC_PUSH(unused, *kernel);
}

json_t *unused_sum_json(const part_list *kernels, const struct workload *workload)
{
    part_list unused = {0};

    unused_list(kernels, workload, &unused);
    struct row sum = full_costs_sum(&unused);
    free(unused.at);
    return json_pack("{s:I,s:I,s:o,s:I,s:I}", "count", (json_int_t)sum.count, "of", (json_int_t)kernels->count,
                     "cpu_s", json_of_seconds(sum.cpu_s), "peak_bytes", (json_int_t)sum.peak_bytes, "code_bytes",
                     (json_int_t)sum.code_bytes);
}

static json_t *row_json(const struct row *row, const part_list *kernels, const struct subject *subject)
{
    const struct workload *workload = subject->question->workload;
    json_t *json = unused_sum_json(kernels, workload);
    parameter_list parameters = {0};

    if (!row->is_library)
        parameters_find(&parameters, kernels, &subject->program, workload);
    json_object_update_new(
        json, json_pack("{s:o,s:o,s:o,s:o}", "name", json_of_string(row->name), "file",
                        json_of_string(row->place.source ? subject_path(subject, row->place.source->path) : NULL),
                        "line", json_of_known(row->place.source ? row->place.first : -1), "parameters",
                        parameters_json(&parameters, workload)));
    parameters_fini(&parameters);
    return json;
}

json_t *unused_json(const struct profile *profile, const struct subject *subject)
{
    part_list all = {0};

    if (!profile->names_kernels)
        return json_null();
    json_t *templates = json_array();
    VEC_EACH (row, &profile->rows.all) {
        part_list kernels = {0};

        row_list_kernels(*row, &kernels);
        row_list_kernels(*row, &all);
        if (kernels.count)
            json_array_append_new(templates, row_json(*row, &kernels, subject));
        free(kernels.at);
    }
    json_t *json = unused_sum_json(&all, subject->question->workload);
    json_object_set_new(json, "templates", templates);
    free(all.at);
    return json;
}

#include "tune/rows.h"

#include <math.h>

/* Kernel times this close are equal, and so are compile times. */
#define KERNEL_TIE 1.01
#define COMPILE_TIE 1.25

bool rows_is_usable(const json_t *row)
{
    return !json_get_present(row, "rejected");
}

double rows_kernel_time(const json_t *row)
{
    return json_get_number(row, json_get_present(row, "time_ratio") ? "time_ratio" : "median_us");
}

/* With no GPU, local memory and then registers stand in for the kernel's time. */
static double kernel_cost(const json_t *row)
{
    if (json_get_present(row, "median_us"))
        return rows_kernel_time(row);
    return 256 * (json_get_number(row, "stack_bytes") + json_get_number(row, "spill_count")) +
           json_get_number(row, "registers");
}

void rows_mark_pareto(json_t *rows)
{
    json_t *row, *other;
    size_t i, j;

    json_array_foreach (rows, i, row) {
        bool on_front = rows_is_usable(row);

        json_array_foreach (rows, j, other) {
            double compile_gain = json_get_number(row, "cpu_s") - json_get_number(other, "cpu_s"),
                   kernel_gain = kernel_cost(row) - kernel_cost(other);

            if (rows_is_usable(other) && compile_gain >= 0 && kernel_gain >= 0 &&
                (compile_gain > 0 || kernel_gain > 0))
                on_front = false;
        }
        json_object_set_new(row, "pareto", json_boolean(on_front));
    }
}

/* What must be small first. Unmeasured, a change is only advised if it adds no local memory and lowers no
 * optimisation. */
static double first_concern(const json_t *row)
{
    if (json_get_present(row, "median_us"))
        return rows_kernel_time(row);
    return 1 + json_get_number(row, "stack_bytes") + json_get_number(row, "spill_count") +
           1e6 * (double)json_array_size(json_object_get(row, "flags"));
}

int rows_recommend(const json_t *rows)
{
    double least_concern = INFINITY, least_cpu_s = INFINITY;
    int best = -1;
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (rows_is_usable(row))
            least_concern = fmin(least_concern, first_concern(row));
    json_array_foreach (rows, i, row)
        if (rows_is_usable(row) && first_concern(row) <= least_concern * KERNEL_TIE)
            least_cpu_s = fmin(least_cpu_s, json_get_number(row, "cpu_s"));
    json_array_foreach (rows, i, row) {
        if (!rows_is_usable(row) || first_concern(row) > least_concern * KERNEL_TIE ||
            json_get_number(row, "cpu_s") > least_cpu_s * COMPILE_TIE + 0.3)
            continue;
        if (best < 0 ||
            json_get_integer(row, "changes") < json_get_integer(json_array_get(rows, (size_t)best), "changes"))
            best = (int)i;
    }
    return best;
}

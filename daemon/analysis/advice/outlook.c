#include "advice/outlook.h"

#include "base/machine.h"

#include <math.h>

static int by_length(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;

    return (a < b) - (a > b);
}

int outlook_cores(const struct build *build)
{
    length_list starts = {0}, ends = {0};
    int cores = machine_usable_cores(), most = 0;

    /* A job's start and its length are read from two clocks, so only its middle is sure to be its own. */
    VEC_EACH (compile, &build->compiles) {
        VEC_PUSH(&starts, compile->start_s + compile->wall_s / 4);
        VEC_PUSH(&ends, compile->start_s + compile->wall_s * 3 / 4);
    }
    VEC_SORT(&starts, by_length);
    VEC_SORT(&ends, by_length);
    for (size_t ending = 0, starting = 0; ending < ends.count; ending++) {
        while (starting < ending && starts.at[starting] > ends.at[ending])
            starting++;
        most = (int)fmax(most, (double)(ending + 1 - starting));
    }
    free(starts.at);
    free(ends.at);
    return most > 1 && most < cores ? most : cores;
}

double outlook_wall_s(length_list *lengths, int cores)
{
    AUTO_FREE double *busy_s = xcalloc((size_t)cores, sizeof(double));
    double wall_s = 0;

    VEC_SORT(lengths, by_length);
    VEC_EACH (length_s, lengths) {
        double *idlest_s = busy_s;

        for (int i = 1; i < cores; i++)
            idlest_s = busy_s[i] < *idlest_s ? &busy_s[i] : idlest_s;
        *idlest_s += *length_s;
        wall_s = fmax(wall_s, *idlest_s);
    }
    return wall_s;
}

struct outlook outlook_of(const struct build *build, const struct advice *advice, int cores)
{
    const struct compile *first = build->compiles.at;
    AUTO_FREE double *peaks = xcalloc(build->compiles.count + 1, sizeof(double));
    struct outlook outlook = {0};
    length_list lengths = {0};

    VEC_EACH (compile, &build->compiles) {
        VEC_PUSH(&lengths, compile_cpu_s(compile));
        peaks[compile - first] = compile->job.measured.peak_bytes;
    }
    for (size_t i = 0; advice && lengths.at && i < advice->savings.count; i++) {
        const struct saving *saving = &advice->savings.at[i];

        lengths.at[saving->compile - first] -= saving_total_s(saving);
        peaks[saving->compile - first] -= saving->peak_bytes;
    }
    for (size_t i = 0; advice && lengths.at && i < advice->change.unities.count; i++) {
        const compile_list *members = &advice->change.unities.at[i].members;

        for (size_t k = 1; k < members->count; k++) {
            lengths.at[members->at[0] - first] += lengths.at[members->at[k] - first];
            lengths.at[members->at[k] - first] = 0;
        }
    }
    for (size_t i = 0; i < build->compiles.count; i++)
        outlook.peak_bytes = fmax(outlook.peak_bytes, peaks[i]);
    outlook.wall_s = advice && advice->saves_wall_s > 0
                         ? outlook_of(build, NULL, cores).wall_s - advice->saves_wall_s
                         : outlook_wall_s(&lengths, cores);
    free(lengths.at);
    return outlook;
}

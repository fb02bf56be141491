#include "change/ranking.h"

#include <math.h>

static bool comes_before(const struct standing *a, const struct standing *b, double least_saving)
{
    bool is_minor = a->saving < least_saving;

    return is_minor != (b->saving < least_saving)   ? !is_minor
           : a->is_last_resort != b->is_last_resort ? !a->is_last_resort
           : a->risk != b->risk                     ? a->risk < b->risk
                                                    : a->effort < b->effort;
}

size_t ranking_first(const struct standing *standings, size_t count)
{
    size_t first = 0;
    double most = 0;

    for (size_t i = 0; i < count; i++)
        first = standings[i].tier < standings[first].tier ? i : first;
    for (size_t i = first; i < count; i++)
        if (standings[i].tier == standings[first].tier && !standings[i].is_last_resort)
            most = fmax(most, standings[i].saving);
    for (size_t i = first; i < count; i++)
        if (standings[i].tier == standings[first].tier &&
            comes_before(&standings[i], &standings[first], RIVAL_SHARE * most))
            first = i;
    return first;
}

#include "device/compare.h"

#include "base/files.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A value far below its buffer's typical size is mostly cancellation, and is held to this share of that size. */
#define SMALL_VALUE_SHARE 0.01

struct difference {
    size_t count, first;
    double largest; /* relative */
};

/* The size comes from the lower quartile of the exponents, since a mean would follow a sentinel such as -FLT_MAX.
 */
double compare_typical_size(const struct number_type *type, const char *before, const char *values, size_t count)
{
    enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG, ABOVE_QUARTILE = 2 };
    size_t by_exponent[DBL_MAX_EXP - LEAST_EXPONENT] = {0}, counted = 0, below = 0;

    for (size_t i = 0; i < count; i++) {
        if (before && memcmp(before + i * type->bytes, values + i * type->bytes, type->bytes) == 0)
            continue;
        double value = values_get(type, values, i);
        if (isfinite(value) && value != 0) {
            by_exponent[ilogb(value) - LEAST_EXPONENT]++;
            counted++;
        }
    }
    for (int i = 0; counted && i < (int)COUNT(by_exponent); i++)
        if (4 * (below += by_exponent[i]) >= counted)
            return fmin(DBL_MAX, ldexp(1, i + LEAST_EXPONENT + ABOVE_QUARTILE));
    return 0;
}

bool compare_value(const struct number_type *type, const char *expected, const char *actual, size_t index,
                   double typical, double rtol, double *error)
{
    *error = 0;
    if (memcmp(expected + index * type->bytes, actual + index * type->bytes, type->bytes) == 0)
        return true;
    double want = values_get(type, expected, index), got = values_get(type, actual, index);
    if (values_are_floats(type) && (want == got || (isnan(want) && isnan(got))))
        return true;
    double relative = fabs(want - got) / fmax(fabs(want), SMALL_VALUE_SHARE * typical);
    *error = isfinite(relative) ? relative : 0;
    return values_are_floats(type) && relative <= rtol;
}

static struct difference compare_values(const struct number_type *type, const char *expected, const char *actual,
                                        size_t count, double rtol)
{
    double typical = compare_typical_size(type, NULL, expected, count), error;
    struct difference difference = {0};

    for (size_t i = 0; i < count; i++) {
        if (!compare_value(type, expected, actual, i, typical, rtol, &error))
            difference.first = difference.count++ ? difference.first : i;
        difference.largest = fmax(difference.largest, error);
    }
    return difference;
}

json_t *compare_verdict(const char *status, json_t *reason, double largest_error)
{
    return json_pack("{s:s,s:o,s:f}", "status", status, "reason", reason, "max_error", largest_error);
}

static int read_dump(const char *folder, const json_t *output, struct text *data, struct error *err)
{
    AUTO_FREE char *name = json_get_bytes(output, "name");
    AUTO_FREE char *path = xformat("%s/%s.bin", folder, name);

    return files_read(path, INT64_MAX, data, err);
}

json_t *compare_runs(const json_t *expected, const char *expected_dump, const json_t *actual,
                     const char *actual_dump, double rtol)
{
    bool is_racy = json_array_size(json_object_get(expected, "races"));
    int64_t written = 0, nans = 0;
    double largest = 0;
    struct error err;
    json_t *output;
    size_t index;

    json_array_foreach (json_object_get(expected, "outputs"), index, output) {
        const char *type_name = json_get_string(output, "type"), *name = json_get_string(output, "name");
        const struct number_type *type = values_type_named(type_name, strlen(type_name));
        AUTO_TEXT struct text want = {0}, got = {0};

        if (read_dump(expected_dump, output, &want, &err) < 0 || read_dump(actual_dump, output, &got, &err) < 0 ||
            want.length != got.length)
            return compare_verdict("unverified", json_sprintf("%s could not be read back", name), largest);
        struct difference difference = compare_values(type, want.data, got.data, want.length / type->bytes, rtol);
        largest = fmax(largest, difference.largest);
        if (difference.count && is_racy)
            return compare_verdict(
                "unverified", json_sprintf("%s differs, but so it does between two launches of the original", name),
                largest);
        if (difference.count)
            return compare_verdict("wrong",
                                   json_sprintf("%zu values of %s differ, such as [%zu]: %.9g instead of %.9g",
                                                difference.count, name, difference.first,
                                                values_get(type, got.data, difference.first),
                                                values_get(type, want.data, difference.first)),
                                   largest);
        written += json_get_integer(output, "written");
        nans += json_get_integer(output, "nans");
    }
    if (written == nans)
        return compare_verdict("unverified",
                               json_string(written ? "the launch wrote only NaNs" : "the launch wrote nothing"),
                               largest);
    if (!is_racy && json_array_size(json_object_get(actual, "races")))
        return compare_verdict(
            "unverified", json_string("its outputs differ between identical launches, and the original's don't"),
            largest);
    return compare_verdict("verified", json_sprintf("%lld written values agree", (long long)(written - nans)),
                           largest);
}

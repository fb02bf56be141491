#include "device/values.h"

#include "base/files.h"
#include "base/units.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct number_type types[] = {
    {"i8", NUMBER_SIGNED, 1, "char,signed char"},
    {"u8", NUMBER_UNSIGNED, 1, "unsigned char,bool"},
    {"i16", NUMBER_SIGNED, 2, "short"},
    {"u16", NUMBER_UNSIGNED, 2, "unsigned short"},
    {"i32", NUMBER_SIGNED, 4, "int,int2,int3,int4"},
    {"u32", NUMBER_UNSIGNED, 4, "unsigned int,uint2,uint3,uint4"},
    {"i64", NUMBER_SIGNED, 8, "long,long long"},
    {"u64", NUMBER_UNSIGNED, 8, "unsigned long,unsigned long long"},
    {"f16", NUMBER_FLOAT, 2, "__half,__half2,c10::Half,cutlass::half_t"},
    {"bf16", NUMBER_BFLOAT, 2, "__nv_bfloat16,__nv_bfloat162,c10::BFloat16,cutlass::bfloat16_t"},
    {"f32", NUMBER_FLOAT, 4, "float,float2,float3,float4"},
    {"f64", NUMBER_FLOAT, 8, "double,double2,double3,double4"},
};

const struct number_type *values_type_named(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT(types); i++)
        if (bytes_among(name, length, types[i].name))
            return &types[i];
    return NULL;
}

const struct number_type *values_type_of_cpp(const char *name)
{
    for (size_t i = 0; i < COUNT(types); i++) {
        AUTO_STRINGS struct strings names = {0};

        strings_add_split(&names, types[i].cpp_names, ',');
        if (strings_contain(&names, name))
            return &types[i];
    }
    return NULL;
}

bool values_are_floats(const struct number_type *type)
{
    return type->class == NUMBER_FLOAT || type->class == NUMBER_BFLOAT;
}

/* The two 16-bit formats differ only in how they share their bits between exponent and fraction. */
static int fraction_bits(const struct number_type *type)
{
    return type->class == NUMBER_BFLOAT ? 7 : 10;
}

static uint16_t to_short_float(double value, int fraction)
{
    int bias = (1 << (14 - fraction)) - 1, infinity = (2 * bias + 1) << fraction,
        sign = signbit(value) ? 0x8000 : 0;

    if (isnan(value) || isinf(value))
        return (uint16_t)(sign | infinity | (isnan(value) ? 1 << (fraction - 1) : 0));
    int exponent = value == 0 || ilogb(value) < 1 - bias ? 1 - bias : ilogb(value);
    double bits = rint(ldexp(fabs(value), fraction - exponent)) + ldexp(exponent + bias - 1, fraction);
    return (uint16_t)(sign | (bits < infinity ? (int)bits : infinity));
}

static double from_short_float(uint64_t bits, int fraction)
{
    int bias = (1 << (14 - fraction)) - 1, exponent = (int)(bits & 0x7fff) >> fraction;
    int digits = (int)bits & ((1 << fraction) - 1);
    double size = exponent == 2 * bias + 1 ? (digits ? NAN : INFINITY)
                  : exponent               ? ldexp(digits + (1 << fraction), exponent - bias - fraction)
                                           : ldexp(digits, 1 - bias - fraction);

    return bits & 0x8000 ? -size : size;
}

double values_get(const struct number_type *type, const void *array, size_t index)
{
    union {
        uint64_t bits;
        float single;
        double full;
    } value = {0};
    int unused_bits = 64 - 8 * (int)type->bytes;

    memcpy(&value, (const char *)array + index * type->bytes, type->bytes);
    if (type->class == NUMBER_UNSIGNED)
        return (double)value.bits;
    if (type->class == NUMBER_SIGNED)
        return (double)((int64_t)(value.bits << unused_bits) >> unused_bits);
    return type->bytes == 8   ? value.full
           : type->bytes == 4 ? value.single
                              : from_short_float(value.bits, fraction_bits(type));
}

static void put(const struct number_type *type, void *array, size_t index, double number)
{
    union {
        uint64_t bits;
        float single;
        double full;
    } value = {.full = number};

    if (!values_are_floats(type))
        value.bits = number < 0 ? (uint64_t)(int64_t)floor(number) : (uint64_t)fmin(number, 0x1.fffffffffffffp63);
    else if (type->bytes == 4)
        value.single = (float)number;
    else if (type->bytes == 2)
        value.bits = to_short_float(number, fraction_bits(type));
    memcpy((char *)array + index * type->bytes, &value, type->bytes);
}

/* Inlined for each size, since it goes through gigabytes. */
static inline uint64_t count_changes(size_t size, uint64_t infinity, const char *before, const char *after,
                                     size_t count, uint64_t *nans)
{
    uint64_t changes = 0, found = 0, magnitude = UINT64_MAX >> (65 - 8 * size);

    for (size_t i = 0; i < count; i++) {
        uint64_t old = 0, new = 0;

        memcpy(&old, before + i * size, size);
        memcpy(&new, after + i * size, size);
        changes += old != new;
        found += old != new && (new &magnitude) > infinity;
    }
    *nans += found;
    return changes;
}

uint64_t values_count_changes(const struct number_type *type, const char *before, const char *after, size_t count,
                              uint64_t *nans)
{
    uint64_t infinity = values_are_floats(type) ? 0 : UINT64_MAX;

    if (memcmp(before, after, count * type->bytes) == 0)
        return 0;
    if (!infinity)
        put(type, &infinity, 0, INFINITY);
    return type->bytes == 1   ? count_changes(1, infinity, before, after, count, nans)
           : type->bytes == 2 ? count_changes(2, infinity, before, after, count, nans)
           : type->bytes == 4 ? count_changes(4, infinity, before, after, count, nans)
                              : count_changes(8, infinity, before, after, count, nans);
}

int values_parse(const struct number_type *type, const char *text, void *value, struct error *err)
{
    int base = strcasestr(text, "0x") ? 16 : 10, unused_bits = 64 - 8 * (int)type->bytes;
    bool fits = true;
    char *end;

    errno = 0;
    if (values_are_floats(type)) {
        double number = strtod(text, &end);

        put(type, value, 0, number);
        fits = isinf(values_get(type, value, 0)) == isinf(number);
    } else if (type->class == NUMBER_SIGNED) {
        int64_t number = strtoll(text, &end, base);

        fits = !errno && number <= INT64_MAX >> unused_bits && number >= -(INT64_MAX >> unused_bits) - 1;
        memcpy(value, &number, type->bytes);
    } else {
        uint64_t number = strtoull(text, &end, base);

        fits = !errno && !strchr(text, '-') && number <= UINT64_MAX >> unused_bits;
        memcpy(value, &number, type->bytes);
    }
    if (end == text || *end || !fits)
        return error_set(err, -EINVAL, "'%s' is not a value of type %s", text, type->name);
    return 0;
}

static int strip_npy_header(const struct number_type *type, const char *path, struct text *data, struct error *err)
{
    const unsigned char *bytes = (const unsigned char *)data->data;
    size_t start = bytes[6] == 1 ? 10 : 12;
    size_t length = bytes[8] | (size_t)bytes[9] << 8 | (start == 12 ? (size_t)bytes[10] << 16 : 0);

    if (start + length > data->length)
        return error_set(err, -EINVAL, "%s is a truncated .npy file", path);
    AUTO_FREE char *header = xstrndup(data->data + start, length);
    if (strstr(header, "'fortran_order': True"))
        return error_set(err, -EINVAL, "%s is in Fortran order; save numpy.ascontiguousarray of it", path);
    if (type) {
        /* NumPy has no bfloat16, which people save as 16-bit words. */
        AUTO_FREE char *wanted =
            xformat("'%c%c%zu'", type->bytes == 1 ? '|' : '<', "iufu"[type->class], type -> bytes);

        if (!strstr(header, wanted))
            return error_set(err, -EINVAL, "%s doesn't hold %s values (dtype %s); convert it with astype", path,
                             type->name, wanted);
    }
    text_drop_front(data, start + length);
    return 0;
}

int values_read_file(const struct number_type *type, const char *path, struct text *data, struct error *err)
{
    if (files_read(path, 16 * GIB, data, err) < 0)
        return err->code;
    return data->length >= 12 && starts_with(data->data, "\x93NUMPY") ? strip_npy_header(type, path, data, err) : 0;
}

static int fill_from_file(const struct number_type *type, void *array, size_t count, const char *path,
                          struct error *err)
{
    AUTO_TEXT struct text data = {0};

    if (values_read_file(type, path, &data, err) < 0)
        return err->code;
    if (data.length != count * type->bytes)
        return error_set(err, -EINVAL, "%s holds %zu bytes of data, but %zu %s values take %zu", path, data.length,
                         count, type->name, count * type->bytes);
    memcpy(array, data.data, data.length);
    return 0;
}

/* SplitMix64, scaled to [0, 1). */
static double next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

static int fill_randomly(const struct number_type *type, void *array, size_t count, const char *range,
                         uint64_t seed, struct error *err)
{
    double low = 0, high = values_are_floats(type) ? 1 : 100;
    char *middle = NULL, *end = NULL;

    if (*range == ':') {
        low = strtod(range + 1, &middle);
        high = *middle == ':' ? strtod(middle + 1, &end) : NAN;
    }
    bool well_formed = !*range || (end && !*end && middle > range + 1 && end > middle + 1);
    double span = ldexp(1, 8 * (int)type->bytes), least = type->class == NUMBER_SIGNED ? -span / 2 : 0;
    if (!well_formed || !isfinite(high - low) || low > high ||
        (!values_are_floats(type) && (low < least || high > least + span)))
        return error_set(err, -EINVAL, "'random%s' is not a range of %s; write it like random:0:10", range,
                         type->name);
    seed = (seed + 1) * 0xd1342543de82ef95;
    for (size_t i = 0; i < count; i++)
        put(type, array, i, low + (high - low) * next_random(&seed));
    return 0;
}

int values_fill(const struct number_type *type, void *array, size_t count, const char *fill, uint64_t seed,
                struct error *err)
{
    if (fill[0] == '@')
        return fill_from_file(type, array, count, fill + 1, err);
    if (starts_with(fill, "random"))
        return fill_randomly(type, array, count, fill + strlen("random"), seed, err);
    if (equals(fill, "iota")) {
        for (size_t i = 0; i < count; i++)
            put(type, array, i, (double)i);
        return 0;
    }
    if (values_parse(type, equals(fill, "zero") ? "0" : fill, array, err) < 0)
        return error_wrap(err, "a fill is zero, iota, a number, random, random:LO:HI or @FILE");
    for (size_t i = 1; i < count; i++)
        memcpy((char *)array + i * type->bytes, array, type->bytes);
    return 0;
}

/* Arrays of numbers on the host: their types, and the ways to fill them. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum number_class { NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_FLOAT, NUMBER_BFLOAT };

struct number_type {
    const char *name; /* "f32" */
    enum number_class class;
    size_t bytes;
    const char *cpp_names; /* as a demangler spells it, separated by commas */
};

/* NULL for an unknown one. */
const struct number_type *values_type_named(const char *name, size_t length);
const struct number_type *values_type_of_cpp(const char *name);
bool values_are_floats(const struct number_type *type);
double values_get(const struct number_type *type, const void *array, size_t index);
/* How many values differ in their bits. Adds to `nans` how many of those are NaNs in `after`. */
uint64_t values_count_changes(const struct number_type *type, const char *before, const char *after, size_t count,
                              uint64_t *nans);
/* Writes one number, given as text. */
int values_parse(const struct number_type *type, const char *text, void *value, struct error *err);
/* `fill` is zero, iota, a number, random, random:LO:HI or @FILE. The same `seed` gives the same values. */
int values_fill(const struct number_type *type, void *array, size_t count, const char *fill, uint64_t seed,
                struct error *err);
/* Appends a raw file's bytes, or a .npy file's data if that is of `type`. A NULL type takes any. */
int values_read_file(const struct number_type *type, const char *path, struct text *data, struct error *err);

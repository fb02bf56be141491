/* Conveniences over jansson. A getter gives NULL, 0 or false for a key that is missing or of another type. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/*
 * Paths, sources and compiler output are bytes, and JSON strings are Unicode. A byte that is not UTF-8 travels as
 * the private-use character U+EF00 + byte, and json_bytes brings it back. NULL gives JSON's null.
 */
json_t *json_of_bytes(const char *bytes, size_t length);
json_t *json_of_string(const char *string);
json_t *json_of_strings(char *const *strings);
/* The caller frees the result; NULL when `value` is not a string. */
char *json_bytes(const json_t *value);
char *json_get_bytes(const json_t *object, const char *key);
void json_to_strings(const json_t *array, struct strings *list);
bool json_is_string_array(const json_t *value);

/* Borrowed from `object`. */
const char *json_get_string(const json_t *object, const char *key);
json_t *json_get_present(const json_t *object, const char *key); /* NULL for JSON's null too */
double json_get_number(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);

/* Null for a negative figure, which means unknown. */
json_t *json_of_known(int64_t figure);
json_t *json_of_seconds(double seconds);
/* Copies the space-separated `keys` that `from` has. */
void json_copy_keys(json_t *to, const json_t *from, const char *keys);
/* Sets the key, to null when `value` is NULL. */
void json_set_string(json_t *object, const char *key, const char *value);
/* Reorders the array. `compare` gets pointers to its elements' pointers, as from qsort. */
void json_sort(json_t *array, int (*compare)(const void *, const void *));
/* One line, with its newline. The caller frees it. */
char *json_line(const json_t *value);
#define JSON_NUMBER_STYLE JSON_REAL_PRECISION(12)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define JSON_EACH(item, array) \
    for (json_t *item##_all = (json_t *)(array), *item = NULL; item##_all; item##_all = NULL) \
        for (size_t item##_index = 0; (item = json_array_get(item##_all, item##_index)); item##_index++)
/* NOLINTEND(bugprone-macro-parentheses) */

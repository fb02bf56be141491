#include "base/json.h"

#include <string.h>

/* The length of the valid UTF-8 character at `bytes`, or 0. */
static size_t character_length(const char *bytes, size_t available)
{
    unsigned char lead = (unsigned char)bytes[0];
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;

    if (lead < 0x80)
        return lead != 0;
    json_auto_t *character = length <= available ? json_stringn(bytes, length) : NULL;
    return character ? length : 0;
}

json_t *json_of_bytes(const char *bytes, size_t length)
{
    AUTO_TEXT struct text escaped = {0};
    json_t *string = memchr(bytes, 0, length) ? NULL : json_stringn(bytes, length);

    if (string)
        return string;
    for (size_t i = 0; i < length;) {
        size_t valid = character_length(bytes + i, length - i);
        unsigned char byte = (unsigned char)bytes[i];

        if (valid)
            text_add(&escaped, bytes + i, valid);
        else
            text_printf(&escaped, "\xee%c%c", 0xbc | byte >> 6, 0x80 | (byte & 0x3f));
        i += valid ? valid : 1;
    }
    return json_stringn(escaped.data, escaped.length);
}

json_t *json_of_string(const char *string)
{
    return string ? json_of_bytes(string, strlen(string)) : json_null();
}

json_t *json_of_strings(char *const *strings)
{
    json_t *array = json_array();

    for (; strings && *strings; strings++)
        json_array_append_new(array, json_of_string(*strings));
    return array;
}

char *json_bytes(const json_t *value)
{
    if (!json_is_string(value))
        return NULL;
    char *bytes = xstrdup(json_string_value(value));
    unsigned char *to = (unsigned char *)bytes;

    for (const unsigned char *from = to; *from; to++) {
        bool escaped = from[0] == 0xee && (from[1] & 0xfe) == 0xbe;

        *to = escaped ? (unsigned char)(from[1] << 6 | (from[2] & 0x3f)) : from[0];
        from += escaped ? 3 : 1;
    }
    *to = '\0';
    return bytes;
}

char *json_get_bytes(const json_t *object, const char *key)
{
    return json_bytes(json_object_get(object, key));
}

void json_to_strings(const json_t *array, struct strings *list)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            strings_add_owned(list, json_bytes(json_array_get(array, i)));
}

bool json_is_string_array(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_string(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

const char *json_get_string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *json_get_present(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);

    return json_is_null(value) ? NULL : value;
}

double json_get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    double number = json_get_number(object, key);

    return number > -0x1p62 && number < 0x1p62 ? (int64_t)number : 0;
}

bool json_get_bool(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

json_t *json_of_known(int64_t figure)
{
    return figure < 0 ? json_null() : json_integer(figure);
}

json_t *json_of_seconds(double seconds)
{
    return seconds < 0 ? json_null() : json_real((double)(int64_t)(seconds * 1e6 + 0.5) / 1e6);
}

void json_copy_keys(json_t *to, const json_t *from, const char *keys)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)from, key, value)
        if (among(key, keys))
            json_object_set(to, key, value);
}

void json_set_string(json_t *object, const char *key, const char *value)
{
    json_object_set_new(object, key, json_of_string(value));
}

void json_sort(json_t *array, int (*compare)(const void *, const void *))
{
    size_t count = json_array_size(array);
    AUTO_FREE json_t **elements = xcalloc(count, sizeof(*elements));

    for (size_t i = 0; i < count; i++)
        elements[i] = json_incref(json_array_get(array, i));
    qsort(elements, count, sizeof(*elements), compare);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(array, i, elements[i]);
}

char *json_line(const json_t *value)
{
    char *line = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_NUMBER_STYLE);
    size_t length = line ? strlen(line) : 0;

    line = xrealloc(line, length + 2);
    memcpy(line + length, "\n", 2);
    return line;
}

#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *names;
    double scale;
};

static const struct unit size_units[] = {
    {"b", 1}, {"k kb kib", KIB}, {"m mb mib", MIB}, {"g gb gib", GIB}, {"t tb tib", GIB * 1024.0}, {0},
};

static const struct unit duration_units[] = {
    {"ms", 0.001}, {"s sec", 1}, {"m min", 60}, {"h", 3600}, {"d", 86400}, {0},
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Plain decimals only: strtod alone would also take "inf", hexadecimal and exponents. */
static bool read_number(const char **cursor, double *number)
{
    size_t length = strspn(*cursor, "0123456789.");
    AUTO_FREE char *digits = xstrndup(*cursor, length);
    char *end;

    *number = strtod(digits, &end);
    *cursor = skip_blanks(*cursor + length);
    return length > 0 && !*end;
}

/* Returns the unit's scale, or 0 for an unknown one. */
static double read_unit(const char **cursor, const struct unit *units)
{
    char name[8] = "";

    for (size_t i = 0; isalpha((unsigned char)**cursor) && i + 1 < sizeof(name); i++)
        name[i] = (char)tolower((unsigned char)*(*cursor)++);
    *cursor = skip_blanks(*cursor);
    while (units->names && !among(name, units->names))
        units++;
    return units->scale;
}

static int refuse_comma(const char *text, const char *example, struct error *err)
{
    return error_set(err, -EINVAL,
                     "'%s' is ambiguous: a comma may mark decimals or thousands; use a point, as in %s", text,
                     example);
}

int units_parse_size(const char *text, int64_t *bytes, struct error *err)
{
    const char *cursor = skip_blanks(text);
    double number;

    if (strchr(text, ','))
        return refuse_comma(text, "1.5G", err);
    bool numeric = read_number(&cursor, &number);
    if (numeric && !*cursor)
        return error_set(err, -EINVAL, "'%s' is ambiguous without a unit; write %gM or %gG, for example", text,
                         number, number);
    number *= read_unit(&cursor, size_units);
    if (!numeric || *cursor || number < 1 || number > 0x1p60)
        return error_set(err, -EINVAL, "'%s' is not a size above zero; write it like 512M or 1.5G", text);
    *bytes = (int64_t)number;
    return 0;
}

int units_parse_duration(const char *text, double *seconds, struct error *err)
{
    const char *cursor = skip_blanks(text);
    double total = 0, number, last_scale = 1e9;
    bool valid = true;

    if (strchr(text, ','))
        return refuse_comma(text, "1.5s", err);
    for (bool first = true; valid && *cursor; first = false) {
        valid = read_number(&cursor, &number);
        double scale = first && !*cursor ? 1 : read_unit(&cursor, duration_units);
        valid = valid && scale > 0 && scale < last_scale;
        total += number * scale;
        last_scale = scale;
    }
    if (valid && total > 1e9)
        return error_set(err, -EINVAL, "'%s' is over 30 years; leave the setting out for no limit", text);
    if (!valid || total <= 0)
        return error_set(err, -EINVAL, "'%s' is not a duration above zero; write it like 90s, 500ms, 2m or 1h30m",
                         text);
    *seconds = total;
    return 0;
}

int units_parse_count(const char *text, int64_t most, int64_t *count, struct error *err)
{
    char *end;

    *count = strtoll(text, &end, 10);
    if (end == text || *skip_blanks(end) || *count < 1 || *count > most)
        return error_set(err, -EINVAL, "'%s' is not a whole number from 1 to %lld", text, (long long)most);
    return 0;
}

struct figure units_size(int64_t bytes)
{
    struct figure figure;
    double size = (double)bytes;

    if (bytes >= GIB)
        snprintf(figure.text, sizeof(figure.text), "%.2f GiB", size / GIB);
    else if (bytes >= MIB)
        snprintf(figure.text, sizeof(figure.text), "%.*f MiB", bytes < 10 * MIB, size / MIB);
    else if (bytes >= KIB)
        snprintf(figure.text, sizeof(figure.text), "%.*f KiB", bytes < 100 * KIB, size / KIB);
    else
        snprintf(figure.text, sizeof(figure.text), "%.0f B", size);
    return figure;
}

struct figure units_duration(double seconds)
{
    struct figure figure;
    long long whole = (long long)(seconds + 0.5);

    if (seconds >= 3600)
        snprintf(figure.text, sizeof(figure.text), "%dh%02dm", (int)(whole / 3600), (int)(whole / 60 % 60));
    else if (seconds >= 120)
        snprintf(figure.text, sizeof(figure.text), "%dm%02ds", (int)(whole / 60), (int)(whole % 60));
    else if (seconds >= 0.1)
        snprintf(figure.text, sizeof(figure.text), "%.*f s", seconds < 10 ? 2 : 1, seconds);
    else
        snprintf(figure.text, sizeof(figure.text), "%.0f ms", seconds * 1000);
    return figure;
}

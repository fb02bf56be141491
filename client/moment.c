#include "moment.h"

#include "base/clock.h"
#include "base/units.h"

#include <errno.h>
#include <string.h>
#include <time.h>

static bool parse_date(const char *text, bool to_end, double *calendar_s)
{
    time_t now = time(NULL);
    struct tm parts = {0}, today;
    const char *rest = "";

    localtime_r(&now, &today);
    if (among(text, "today yesterday"))
        parts = (struct tm){
            .tm_year = today.tm_year, .tm_mon = today.tm_mon, .tm_mday = today.tm_mday - equals(text, "yesterday")};
    else
        rest = strptime(text, "%Y-%m-%d", &parts);
    struct tm normal = parts;
    if (timegm(&normal) && normal.tm_mday != parts.tm_mday && parts.tm_mday) /* As in February 31. */
        return false;
    if (equals(rest, ""))
        parts.tm_mday += to_end;
    else if (rest)
        rest = *rest == 'T' || *rest == ' ' ? strptime(rest + 1, "%H:%M", &parts) : NULL;
    char *end = (char *)rest;
    double seconds = rest && *rest == ':' ? strtod(rest + 1, &end) : 0;
    parts.tm_isdst = -1;
    *calendar_s = (double)(equals(end, "Z") ? timegm(&parts) : mktime(&parts)) + seconds;
    return (equals(end, "") || equals(end, "Z")) && seconds >= 0 && seconds < 61;
}

int moment_add(const struct invocation *invocation, const char *option, json_t *params, struct error *err)
{
    const char *text = json_get_string(invocation->options, option);
    double calendar_s, ago_s;

    if (!text)
        return 0;
    if (text[strspn(text, "0123456789")] && units_parse_duration(text, &ago_s, err) == 0)
        calendar_s = clock_calendar_s() - ago_s;
    else if (!parse_date(text, equals(option, "until"), &calendar_s))
        return error_set(
            err, -EINVAL,
            "--%s: '%s' is no moment; write 2026-01-31, '2026-01-31 09:30', today, or 2h for two hours ago", option,
            text);
    json_set_string(params, option, clock_format(calendar_s > 0 ? calendar_s : 0).text);
    return 0;
}

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double clock_steady_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_calendar_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

struct timestamp clock_format(double calendar_s)
{
    long long ms = calendar_s > 0 && calendar_s < 2e11 ? (long long)(calendar_s * 1000 + 0.01) : 0;
    time_t whole = (time_t)(ms / 1000);
    struct timestamp stamp;
    struct tm utc;

    size_t used = strftime(stamp.text, sizeof(stamp.text), "%FT%T", gmtime_r(&whole, &utc));
    snprintf(stamp.text + used, sizeof(stamp.text) - used, ".%03dZ", (int)(ms % 1000));
    return stamp;
}

struct timestamp clock_timestamp(void)
{
    return clock_format(clock_calendar_s());
}

double clock_parse(const char *timestamp)
{
    struct tm utc = {0};
    const char *fraction = timestamp ? strptime(timestamp, "%FT%T", &utc) : NULL;

    return fraction ? (double)timegm(&utc) + (*fraction == '.' ? strtod(fraction, NULL) : 0) : 0;
}

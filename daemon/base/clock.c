#include "base/clock.h"

#include <stdio.h>
#include <time.h>

double clock_steady_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

struct timestamp clock_timestamp(void)
{
    struct timestamp stamp;
    struct timespec now;
    struct tm utc;

    clock_gettime(CLOCK_REALTIME, &now);
    size_t used = strftime(stamp.text, sizeof(stamp.text), "%FT%T", gmtime_r(&now.tv_sec, &utc));
    snprintf(stamp.text + used, sizeof(stamp.text) - used, ".%03dZ", (int)(now.tv_nsec / 1000000));
    return stamp;
}

/* The two clocks: a steady one for spans, the calendar for records. */
#pragma once

struct timestamp {
    char text[40];
};

double clock_steady_s(void);
/* UTC, as in 2026-01-31T09:30:00.250Z. */
struct timestamp clock_timestamp(void);
/* Seconds since 1970, and the conversions. A text that is no timestamp gives 0. */
double clock_calendar_s(void);
struct timestamp clock_format(double calendar_s);
double clock_parse(const char *timestamp);

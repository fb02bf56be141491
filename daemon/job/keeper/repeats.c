#include "keeper/repeats.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_LINES = 100000, MOST_LINE_BYTES = 65536 };

/* Temp names and timings differ from run to run, so a line is known by all but its hexadecimal digits. */
static uint64_t shape_of(const struct text *line)
{
    AUTO_TEXT struct text shape = {0};

    for (size_t i = 0; i < line->length; i++)
        if (!isxdigit((unsigned char)line->data[i]))
            text_add(&shape, &line->data[i], 1);
    return XXH3_64bits(text_string(&shape), shape.length);
}

static uintptr_t count_in(struct table *table, uint64_t shape, uintptr_t more)
{
    uintptr_t count = (uintptr_t)table_get(table, &shape, sizeof(shape)) + more;

    if (more && table->count < MOST_LINES)
        table_set(table, &shape, sizeof(shape), (void *)count); /* NOLINT(performance-no-int-to-ptr) */
    return count;
}

static void end_line(struct repeats *repeats, struct text *fresh)
{
    struct text *line = &repeats->line;
    uint64_t shape = shape_of(line);

    if (count_in(&repeats->skipped, shape, 1) > count_in(&repeats->printed, shape, 0)) {
        size_t shown = starts_with(line->data, text_string(&repeats->broken_off)) ? repeats->broken_off.length : 0;

        count_in(&repeats->printed, shape, 1);
        if (repeats->is_rerun && shown <= line->length)
            text_add(fresh, line->data + shown, line->length - shown);
        text_fini(&repeats->broken_off);
    }
    line->length = 0;
    repeats->lines++;
}

void repeats_filter(struct repeats *repeats, const char *bytes, size_t length, struct text *fresh)
{
    if (!repeats->is_rerun)
        text_add(fresh, bytes, length);
    else if (!length && repeats->line.length)
        end_line(repeats, fresh);
    for (const char *end = bytes + length; bytes < end && (repeats->is_rerun || repeats->lines < MOST_LINES);) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes)), *next = newline ? newline + 1 : end;

        text_add(&repeats->line, bytes, (size_t)(next - bytes));
        if (newline || repeats->line.length >= MOST_LINE_BYTES)
            end_line(repeats, fresh);
        bytes = next;
    }
}

void repeats_rewind(struct repeats *repeats)
{
    if (!repeats->is_rerun)
        text_add(&repeats->broken_off, repeats->line.data, repeats->line.length);
    repeats->line.length = 0;
    repeats->is_rerun = true;
    table_fini(&repeats->skipped);
}

void repeats_fini(struct repeats *repeats)
{
    table_fini(&repeats->printed);
    table_fini(&repeats->skipped);
    text_fini(&repeats->line);
    text_fini(&repeats->broken_off);
}

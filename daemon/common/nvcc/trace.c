#include "nvcc/trace.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_US = 300, MOST_NAME_BYTES = 400 };

static const struct {
    const char *name;
    enum span_kind kind;
} kinds[] = {
    {"CUDA C++ Front-End", SPAN_FRONT_END},
    {"Processing Header File", SPAN_HEADER},
    {"Instantiating Template", SPAN_TEMPLATE},
    {"Scanning Function Body", SPAN_BODY},
    {"Generating Needed Template", SPAN_DEFERRED},
    {"Wrapping up", SPAN_WRAP_UP},
    {"Generating NVVM IR", SPAN_WRAP_UP},
    {"LibNVVM", SPAN_BACK_END},
    {"OptFunction", SPAN_FUNCTION},
};

static void add_event(json_t *spans, const json_t *event)
{
    const char *detail = json_get_string(json_object_get(event, "args"), "detail");

    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (!starts_with(json_get_string(event, "name"), kinds[i].name))
            continue;
        enum span_kind kind = kinds[i].kind;
        const char *name = detail ? detail : "", *arguments = kind == SPAN_TEMPLATE ? strstr(name, " [") : NULL;
        size_t length = arguments ? (size_t)(arguments - name) : strlen(name);

        if ((kind == SPAN_TEMPLATE || kind == SPAN_BODY) && length > MOST_NAME_BYTES)
            length = MOST_NAME_BYTES;
        json_array_append_new(spans, json_pack("[i,I,I,o]", (int)kind, json_get_integer(event, "ts"),
                                               json_get_integer(event, "dur"), json_of_bytes(name, length)));
    }
}

/* Nearly all events are short, and those are passed over unparsed: an event ends at the first brace after "dur". */
json_t *trace_condense_text(const char *text, size_t length)
{
    const char *end = text + length, *at = memmem(text, length, "\"traceEvents\"", strlen("\"traceEvents\""));
    json_t *spans = json_array();

    while (at && (at = memchr(at, '{', (size_t)(end - at)))) {
        const char *key = memmem(at, (size_t)(end - at), "\"dur\"", strlen("\"dur\""));
        const char *close = key ? memchr(key, '}', (size_t)(end - key)) : NULL;
        json_error_t place;

        if (!close)
            break;
        json_auto_t *event = strtol(key + strspn(key, "\"dur :"), NULL, 10) < SHORTEST_US
                                 ? NULL
                                 : json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK, &place);
        add_event(spans, event);
        at = event ? at + place.position : close;
    }
    return spans;
}

json_t *trace_condense(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    void *text = fd < 0 || fstat(fd, &status) < 0
                     ? MAP_FAILED
                     : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

    if (fd >= 0)
        close(fd);
    if (text == MAP_FAILED)
        return json_array();
    json_t *spans = trace_condense_text(text, (size_t)status.st_size);
    munmap(text, (size_t)status.st_size);
    return spans;
}

static int by_start(const void *first, const void *second)
{
    const struct span *a = first, *b = second;

    if (a->start_s != b->start_s)
        return a->start_s < b->start_s ? -1 : 1;
    if (a->length_s != b->length_s)
        return a->length_s > b->length_s ? -1 : 1;
    return b->parent - a->parent; /* The outer one is written last. */
}

static void nest(span_list *spans)
{
    VEC_SORT(spans, by_start);
    for (int i = 0; i < (int)spans->count; i++) {
        struct span *span = &spans->at[i];
        double middle_s = span->start_s + span->length_s / 2; /* The ends are rounded. */

        span->parent = i - 1;
        while (span->parent >= 0 && spans->at[span->parent].start_s + spans->at[span->parent].length_s <= middle_s)
            span->parent = spans->at[span->parent].parent;
    }
}

/* Before the first mark, both clocks are at 0. */
static double mark_figure(const json_t *pace, size_t marks_passed, size_t column)
{
    return marks_passed ? json_number_value(json_array_get(json_array_get(pace, marks_passed - 1), column)) : 0;
}

/* After the last mark the compile is taken to have had a core. */
static double cpu_at(const json_t *pace, double wall_s)
{
    enum { WALL, CPU };
    size_t passed = 0;

    for (size_t most = json_array_size(pace); passed < most;) {
        size_t middle = (passed + most + 1) / 2;

        if (mark_figure(pace, middle, WALL) <= wall_s)
            passed = middle;
        else
            most = middle - 1;
    }
    double from_s = mark_figure(pace, passed, WALL), used_s = mark_figure(pace, passed, CPU);
    double length_s = mark_figure(pace, passed + 1, WALL) - from_s;
    double rate = length_s > 0 ? (mark_figure(pace, passed + 1, CPU) - used_s) / length_s : 1;

    return used_s + rate * (wall_s - from_s);
}

void trace_read(const json_t *condensed, const json_t *pace, span_list *spans)
{
    JSON_EACH (entry, condensed) {
        struct span span = {.kind = (enum span_kind)json_integer_value(json_array_get(entry, 0)),
                            .start_s = json_number_value(json_array_get(entry, 1)) / 1e6,
                            .length_s = json_number_value(json_array_get(entry, 2)) / 1e6,
                            .name = json_bytes(json_array_get(entry, 3)),
                            .parent = (int)entry_index};

        if (span.name)
            VEC_PUSH(spans, span);
    }
    nest(spans);
    VEC_EACH (span, spans) {
        double end_s = cpu_at(pace, span->start_s + span->length_s);
        struct span *parent = span->parent >= 0 ? &spans->at[span->parent] : NULL;

        span->start_s = cpu_at(pace, span->start_s);
        span->own_s = span->length_s = fmax(0, end_s - span->start_s);
        if (parent)
            parent->own_s = fmax(0, parent->own_s - span->length_s);
    }
}

void trace_free(span_list *spans)
{
    VEC_EACH (span, spans)
        free(span->name);
    free(spans->at);
    *spans = (span_list){0};
}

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

/* The last step is cut short by the compile's end, so the pace of the one before goes on through it. */
static double cpu_at(const json_t *curve, double wall_s)
{
    const json_t *steps = json_object_get(curve, "cpu_s");
    double step_s = json_get_number(curve, "step_s");

    if (json_array_size(steps) < 2 || step_s <= 0)
        return wall_s;
    size_t step = (size_t)fmax(0, fmin(wall_s / step_s, (double)json_array_size(steps) - 2));
    double from_s = step ? json_number_value(json_array_get(steps, step - 1)) : 0;
    return from_s + (json_number_value(json_array_get(steps, step)) - from_s) * (wall_s / step_s - (double)step);
}

void trace_read(const json_t *condensed, const json_t *cpu_curve, span_list *spans)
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
        double end_s = cpu_at(cpu_curve, span->start_s + span->length_s);
        struct span *parent = span->parent >= 0 ? &spans->at[span->parent] : NULL;

        span->start_s = cpu_at(cpu_curve, span->start_s);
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

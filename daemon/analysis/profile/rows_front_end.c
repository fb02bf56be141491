#include "nvcc/demangle.h"
#include "profile/mentions.h"
#include "profile/rows.h"

#include <math.h>
#include <string.h>

enum { MOST_CHAIN = 12 };

#define TRUNK_SHARE 0.7

/* What a span's own time is counted under. */
struct context {
    int file;                 /* being parsed, or NO_FILE after the end of the source */
    struct row *row;          /* a template's, which goes before the file */
    const struct node *scope; /* the user's function or template that is being compiled, or NULL */
    struct place asked_at;    /* where this span began one of the user's templates */
    struct place last_use;    /* of a library, directly within this span */
    struct place root;        /* the outermost line that leads here */
    bool is_in_library;
    int trunk;        /* within a library: the innermost span so far that has most of the one that the user names */
    int part;         /* the span just beneath that one, or -1 */
    bool is_overhead; /* of everything, and so of nothing in particular */
    bool is_back_end;
};

struct collector {
    struct rows *rows;
    const struct unit *unit;
    const span_list *trace;
    struct context *contexts;
    struct mentions mentions;
    struct table times_met; /* by the name of an outermost template */
};

static const struct node *own_definition(const struct collector *collector, const char *name)
{
    bool is_library = unit_is_library_namespace(collector->unit, name, strcspn(name, ":"));

    return is_library ? NULL : mentions_definition(&collector->mentions, name);
}

/* In the innermost code of the user's that has the name, since a lambda's lines are its caller's. */
static struct place find_use(struct collector *collector, int index, const char *name)
{
    const struct node *tried = NULL;
    size_t ordinal = 0;

    if (!collector->contexts[index].row) { /* The calls of one name are instantiated in their order. */
        ordinal = table_get_index_or(&collector->times_met, name, strlen(name), 0);
        table_set_index(&collector->times_met, name, strlen(name), (int)ordinal + 1);
    }
    for (; index >= 0; index = collector->trace->at[index].parent) {
        const struct node *scope = collector->contexts[index].scope;
        struct place place =
            scope && scope != tried ? mentions_find(&collector->mentions, name, scope, ordinal) : (struct place){0};

        if (place.source)
            return place;
        tried = scope;
    }
    return mentions_find(&collector->mentions, name, NULL, ordinal);
}

/* A constructor, an operator or a method that the library calls goes by its class, and __helper by helper. */
static struct place find_library_use(struct collector *collector, int index, char *name)
{
    struct place place = find_use(collector, index, name);
    char *last = strrchr(name, ':'), *hidden = strstr(name, "::__");

    if (place.source || !last)
        return place;
    AUTO_FREE char *shorter =
        hidden ? xformat("%.*s::%.*s", (int)(hidden - name), name, (int)strcspn(hidden + 4, ":"), hidden + 4)
               : xstrndup(name, (size_t)(last - 1 - name));
    if (unit_find_definition(collector->unit, shorter) != NO_FILE)
        place = find_use(collector, index, shorter);
    /* submdspan_mapping is a helper of submdspan. */
    if (!place.source && !hidden && strchr(last, '_')) {
        free(shorter);
        shorter = xstrndup(name, (size_t)(strrchr(last, '_') - name));
        if (unit_find_definition(collector->unit, shorter) != NO_FILE)
            place = find_use(collector, index, shorter);
    }
    if (place.source)
        memcpy(name, shorter, strlen(shorter) + 1);
    return place;
}

static void begin_row(struct collector *collector, int index, const char *name, struct place place, bool is_library)
{
    struct row *row = rows_get(collector->rows, ROW_TEMPLATE, name, place);
    struct context *context = &collector->contexts[index];

    context->row = row;
    context->is_in_library = row->is_library = is_library;
    if (!context->root.source)
        context->root = context->asked_at;
    if (row->count++) {
        row->has_other_roots |= !places_start_together(context->root, row_root(row));
        return;
    }
    for (; index >= 0 && row->chain.count < MOST_CHAIN; index = collector->trace->at[index].parent) {
        struct place asked_at = collector->contexts[index].asked_at;
        const struct place *last = row->chain.count ? &row->chain.at[row->chain.count - 1] : &row->place;

        if (asked_at.source && !places_start_together(asked_at, *last))
            VEC_PUSH(&row->chain, asked_at);
    }
}

static void enter_template(struct collector *collector, int index)
{
    struct context *context = &collector->contexts[index];
    AUTO_FREE char *name = demangle_unversioned(collector->trace->at[index].name);

    /* What a library's header instantiates is part of including it. */
    if (context->file != NO_FILE && !collector->unit->files.at[context->file].is_own)
        return;
    const struct node *own = own_definition(collector, name);
    if (own) {
        context->asked_at = own == context->scope ? (struct place){0} : find_use(collector, index, name);
        context->scope = own;
        int token = own->name == NO_TOKEN ? own->first : own->name;
        begin_row(collector, index, name, node_place(own->source, token, token), false);
    } else if (!context->is_in_library && !strstr(name, "lambda")) {
        struct place place = find_library_use(collector, index, name);
        const struct node *scope = context->scope;
        struct context *outer =
            &collector
                 ->contexts[collector->trace->at[index].parent < 0 ? index : collector->trace->at[index].parent];

        /* An alias or an operator may hide the name; or the last call has left it to be instantiated later. */
        if (!place.source && scope && outer->last_use.source)
            place = outer->last_use;
        else if (!place.source && scope && scope->name != NO_TOKEN)
            place = node_place(scope->source, scope->name, scope->name);
        else if (outer->scope && place.source &&
                 node_contains(outer->scope, node_on_line(place.source, place.first)))
            outer->last_use = place;
        if (place.source)
            begin_row(collector, index, name, place, true);
    }
}

/* A library passes a call down through many templates before the work divides. The parts are where it does. */
static void follow_trunk(struct collector *collector, int index)
{
    const struct span *spans = collector->trace->at;
    struct context *context = &collector->contexts[index];
    const struct context *outer = spans[index].parent >= 0 ? &collector->contexts[spans[index].parent] : NULL;

    if (!outer || outer->row != context->row || !context->is_in_library ||
        (context->part < 0 && spans[index].length_s > TRUNK_SHARE * spans[context->trunk].length_s)) {
        context->trunk = index;
        context->part = -1;
    } else if (context->part < 0) {
        context->part = index;
    }
}

static void enter_span(struct collector *collector, int index)
{
    const struct span *span = &collector->trace->at[index];
    struct context *context = &collector->contexts[index];
    int file = span->kind == SPAN_HEADER ? unit_find_file(collector->unit, span->name) : NO_FILE;

    *context = span->parent >= 0 ? collector->contexts[span->parent] : (struct context){0};
    context->asked_at = context->last_use = (struct place){0};
    context->is_back_end |= span->kind == SPAN_BACK_END;
    if (file != NO_FILE) {
        context->file = file;
    } else if (span->kind == SPAN_DEFERRED || span->kind == SPAN_WRAP_UP) {
        context->file = NO_FILE;
        context->is_overhead = true;
    } else if (span->kind == SPAN_TEMPLATE) {
        enter_template(collector, index);
        follow_trunk(collector, index);
    } else if (span->kind == SPAN_BODY && !context->row && context->file != NO_FILE &&
               collector->unit->files.at[context->file].is_own) {
        AUTO_FREE char *name = demangle_unversioned(span->name);

        context->scope = own_definition(collector, name);
    }
}

static void weigh_template(const struct context *context, const span_list *trace, const struct weights *weights)
{
    AUTO_FREE char *part =
        context->is_in_library && context->part >= 0 ? demangle_unversioned(trace->at[context->part].name) : NULL;

    rows_add_weights(&context->row->weights, weights);
    if (part)
        rows_weigh_part(context->row, part, weights);
}

/* It grows with what was parsed and instantiated, unless one thing, such as a huge initialiser,
 * makes it its own. */
static void spread_overhead(struct rows *rows, double overhead_s, double all_s)
{
    double factor = all_s > 0 ? fmin(1, overhead_s / all_s) : 0;

    VEC_EACH (row, &rows->all) {
        (*row)->weights.front_s *= 1 + factor;
        VEC_EACH (part, &(*row)->parts)
            part->weights.front_s *= 1 + factor;
    }
    if (overhead_s > all_s)
        rows_get(rows, ROW_OTHER, "turning the parsed source into code and data", (struct place){0})
            ->weights.front_s = overhead_s - all_s;
}

void rows_collect_front_end(struct rows *rows, const struct unit *unit, const struct program *program,
                            const span_list *trace)
{
    AUTO_FREE struct context *contexts = xcalloc(trace->count, sizeof(*contexts));
    struct collector collector = {.rows = rows, .unit = unit, .trace = trace, .contexts = contexts};
    double overhead_s = 0, all_s = 0;

    mentions_init(&collector.mentions, program);
    for (int i = 0; i < (int)trace->count && unit->files.count; i++) {
        const struct weights weights = {.front_s = trace->at[i].own_s};

        enter_span(&collector, i);
        if (contexts[i].is_back_end)
            continue;
        *(contexts[i].is_overhead && !contexts[i].row ? &overhead_s : &all_s) += weights.front_s;
        if (contexts[i].row)
            weigh_template(&contexts[i], trace, &weights);
        else if (!contexts[i].is_overhead)
            rows_weigh_file(rows, unit, contexts[i].file, &weights);
    }
    spread_overhead(rows, overhead_s, all_s);
    mentions_fini(&collector.mentions);
    table_fini(&collector.times_met);
}

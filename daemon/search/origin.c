#include "search/origin.h"

#include "nvcc/demangle.h"
#include "nvcc/ptx.h"
#include "protocol/rpc.h"
#include "source/program.h"

#include <string.h>

enum { MOST_SHOWN_LINES = 4, MOST_CHAIN = 12 };

json_t *origin_place_of_lines(const struct search *search, const struct source *source, int first_line,
                              int last_line, int column)
{
    json_t *lines = json_array();

    for (int line = first_line; line <= last_line && line < first_line + MOST_SHOWN_LINES; line++) {
        size_t length;
        const char *text = source_line(source, line, &length);

        json_array_append_new(lines,
                              json_of_bytes(text, length < RPC_MOST_QUOTED_BYTES ? length : RPC_MOST_QUOTED_BYTES));
    }
    return json_pack("{s:o,s:i,s:i,s:i,s:o}", "file", json_of_string(subject_path(&search->subject, source->path)),
                     "first", first_line, "last", last_line, "column", column, "lines", lines);
}

json_t *origin_place(const struct search *search, const struct source *source, int first, int last)
{
    return origin_place_of_lines(search, source, token_at(source, first)->line, token_last_line(source, last),
                                 token_column(source, first));
}

static const struct ptx_function *heaviest_kernel(const struct code_map *map)
{
    const struct ptx_function *heaviest = NULL;

    VEC_EACH (function, &map->functions)
        if (function->is_kernel && (!heaviest || function->weight > heaviest->weight))
            heaviest = function;
    return heaviest;
}

struct node *origin_definition_of(const struct program *program, const char *symbol)
{
    AUTO_FREE char *full = demangle(symbol);
    AUTO_FREE char *name = demangle_plain_name(full);
    struct node *heaviest = NULL;

    for (struct node *function = table_get(&program->functions, name, strlen(name)); function;
         function = function->namesake)
        if (program_is_kernel(program, function) && (!heaviest || function->weight > heaviest->weight))
            heaviest = function;
    return heaviest;
}

/* Without PTX, the kernel is the heaviest by estimate, and its symbol is in any compile that finished. */
static char *symbol_by_estimate(const struct search *search, const struct finding *finding)
{
    const struct program *program = &search->subject.program;
    const json_t *kernels = json_object_get(finding->cure ? finding->cure->record : search->baseline, "kernels");
    const struct node *own = finding->sites.at ? node_enclosing(finding->sites.at->node, NODE_FUNCTION) : NULL,
                      *heaviest = NULL;

    VEC_EACH (node, &program->nodes)
        if (program_is_kernel(program, *node) && (!heaviest || (*node)->weight > heaviest->weight))
            heaviest = *node;
    if (own && program_is_kernel(program, own))
        heaviest = own;
    for (size_t i = 0; heaviest && i < json_array_size(kernels); i++)
        if (origin_definition_of(program, json_get_string(json_array_get(kernels, i), "symbol")) == heaviest)
            return json_get_bytes(json_array_get(kernels, i), "symbol");
    return heaviest ? node_name(heaviest) : NULL;
}

struct node *origin_find_kernel(struct search *search)
{
    const struct code_map *map = &search->subject.code_map;
    const struct finding *finding = &search->findings.at[0];
    const struct site *site = finding->sites.at;
    const struct frame *frame = site ? code_map_heaviest_frame(map, site->node, site->last_node) : NULL;
    const struct ptx_function *function = frame ? &map->functions.at[frame->function] : NULL;

    if (!function || !function->is_kernel)
        function = search->is_front_end || search->symptom.metric == METRIC_ERROR ? NULL : heaviest_kernel(map);
    if (!search->kernel)
        search->kernel = function ? xstrdup(function->symbol) : symbol_by_estimate(search, finding);
    return search->kernel ? origin_definition_of(&search->subject.program, search->kernel) : NULL;
}

static void add_link(json_t *chain, const char *file, int line, int column, char *note)
{
    json_array_append_new(chain, json_pack("{s:o,s:i,s:i,s:o}", "file", json_of_string(file), "line", line,
                                           "column", column, "note", json_of_string(note)));
    free(note);
}

/* The source line that most of a run of PTX came from, if it has .loc lines. */
static void add_ptx_origin(const struct site *site, json_t *chain)
{
    const struct source *source = site->node->source;
    struct ptx_position position = {0}, inlined_at, commonest = {0};
    struct table counts = {0};
    intptr_t most = 0;
    int number;

    for (int at = site->node->parent->first; at <= site->last; at++) {
        struct ptx_item item = {token_is_word(source, at) ? PTX_INSTRUCTION : PTX_LINE, token_text(source, at),
                                token_at(source, at)->length, 0};

        if (ptx_read_loc(&item, &position, &inlined_at) || at < site->first || !position.line ||
            item.kind != PTX_INSTRUCTION)
            continue;
        intptr_t count = (intptr_t)table_get(&counts, &position, sizeof(position)) + (intptr_t)ptx_cost(&item);
        table_set(&counts, &position, sizeof(position), (void *)count); /* NOLINT(performance-no-int-to-ptr) */
        if (count > most) {
            most = count;
            commonest = position;
        }
    }
    for (int at = 0; at < source->code_count && most > 0; at++) {
        AUTO_FREE char *path = ptx_read_file(
            &(struct ptx_item){PTX_LINE, token_text(source, at), token_at(source, at)->length, 0}, &number);

        if (path && number == commonest.file)
            add_link(chain, path, commonest.line, commonest.column ? commonest.column : 1,
                     xstrdup("most of this PTX was generated from here"));
    }
    table_fini(&counts);
}

json_t *origin_chain(const struct search *search, const struct site *site)
{
    const struct code_map *map = &search->subject.code_map;
    const struct frame *frame = code_map_heaviest_frame(map, site->node, site->last_node);
    json_t *chain = json_array();

    if (site->node->source->is_ptx && site->node->parent)
        add_ptx_origin(site, chain);
    while (frame && frame->parent >= 0 && json_array_size(chain) < MOST_CHAIN) {
        frame = &map->frames.at[frame->parent];
        if (!frame->node)
            continue;
        const struct source *source = frame->node->source;
        AUTO_FREE char *caller = node_name(node_enclosing(frame->node, NODE_FUNCTION));
        add_link(chain, subject_path(&search->subject, source->path), frame->line,
                 token_column(source, token_near(source, frame->line, 1)), xformat("inlined into %s", caller));
    }
    return chain;
}

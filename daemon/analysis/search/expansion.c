#include "search/expansion.h"

#include "base/path.h"
#include "nvcc/demangle.h"
#include "search/thresholds.h"
#include "source/constants.h"

#include <ctype.h>
#include <string.h>

enum { MOST_OWN_NAMES = 4, LEAST_TOLD_COPIES = 32 };

static bool is_own(const struct frame *frame)
{
    return frame && frame->node && !frame->node->source->is_library;
}

static const char *path_of(const struct code_map *map, const struct frame *frame)
{
    return (size_t)frame->position.file < map->files.count ? map->files.at[frame->position.file] : "";
}

static double weight_of(const struct code_map *map, const struct frame *frame)
{
    return frame->weight * map->functions.at[frame->function].scale;
}

static char *short_name(const struct code_map *map, int name)
{
    AUTO_FREE char *full = demangle(map->names.at[name]);

    return demangle_short(full);
}

/* The frame of the library's function that the user's outermost call of one enters.
 * Intrinsics have no namespace. */
static const struct frame *entry_into_library(const struct code_map *map, const struct frame *frame)
{
    const struct frame *entry = NULL;

    for (; frame; frame = code_map_parent(map, frame))
        if (!is_own(frame) && is_own(code_map_parent(map, frame)) && frame->name >= 0 &&
            starts_with(map->names.at[frame->name], "_Z") && isupper((unsigned char)map->names.at[frame->name][2]))
            entry = frame;
    return entry;
}

/* Weights by an index, such as that of a name or a file. */
static int heaviest_index(const double *weights, size_t count)
{
    int heaviest = -1;

    for (size_t i = 0; i < count; i++)
        heaviest = weights[i] > (heaviest < 0 ? 0 : weights[heaviest]) ? (int)i : heaviest;
    return heaviest;
}

static void find_functor(struct expansion *expansion, const struct code_map *map, const bool *inside, double total)
{
    struct table weights = {0};
    AUTO_FREE double *sums = xcalloc(map->frames.count, sizeof(double));

    for (size_t i = 0; i < map->frames.count; i++) {
        const struct node *functor = NULL;

        for (const struct frame *frame = &map->frames.at[i]; inside[i] && frame && inside[frame - map->frames.at];
             frame = code_map_parent(map, frame))
            functor = is_own(frame) ? frame->node : functor;
        while (functor && functor->kind != NODE_FUNCTION && !(functor->kind == NODE_STATEMENT && functor->child))
            functor = functor->parent;
        if (!functor)
            continue;
        if (!table_get(&weights, &functor, sizeof(functor)))
            table_set(&weights, &functor, sizeof(functor), &sums[i]);
        double *sum = table_get(&weights, &functor, sizeof(functor));
        *sum += weight_of(map, &map->frames.at[i]);
        if (*sum / total > expansion->functor_share) {
            expansion->functor_share = *sum / total;
            expansion->functor = functor;
        }
    }
    table_fini(&weights);
}

/* `inside` marks the frames of the expansion. */
static void describe(struct expansion *expansion, const struct code_map *map, const bool *inside)
{
    AUTO_FREE double *by_name = xcalloc(map->names.count, sizeof(double));
    AUTO_FREE double *by_file = xcalloc(map->files.count, sizeof(double));
    AUTO_FREE double *by_kernel = xcalloc(map->functions.count, sizeof(double));
    AUTO_FREE double *inclusive = xcalloc(map->frames.count, sizeof(double));
    const struct frame *workhorse = NULL;
    double total = 0;

    for (size_t i = map->frames.count; i-- > 0;) { /* Children come after their parents. */
        const struct frame *frame = &map->frames.at[i], *parent = code_map_parent(map, frame);

        if (!inside[i])
            continue;
        inclusive[i] += weight_of(map, frame);
        total += weight_of(map, frame);
        by_kernel[frame->function] += weight_of(map, frame);
        if (parent)
            inclusive[frame->parent] += inclusive[i];
        if (frame->name >= 0 && !is_own(frame))
            by_name[frame->name] += inclusive[i];
        if ((size_t)frame->position.file < map->files.count && !is_own(frame))
            by_file[frame->position.file] += inclusive[i];
    }
    if (total <= 0)
        return;
    for (size_t i = 0; i < map->files.count; i++)
        if (by_file[i] >= ADVICE_SHARE * total)
            strings_add(&expansion->headers, map->files.at[i]);
    int kernel = heaviest_index(by_kernel, map->functions.count);
    expansion->kernel = map->functions.at[kernel].symbol;
    VEC_EACH (frame, &map->frames)
        if (inside[frame - map->frames.at] && frame->function == kernel && frame->name >= 0 && !is_own(frame) &&
            by_name[frame->name] >= CAUSE_SHARE * by_kernel[kernel] &&
            (!workhorse || by_name[frame->name] < by_name[workhorse->name]))
            workhorse = frame;
    if (workhorse) {
        expansion->workhorse = short_name(map, workhorse->name);
        expansion->workhorse_header = xstrdup(path_base(path_of(map, workhorse)));
    }
    VEC_EACH (opcode, &map->opcodes)
        if (inside[opcode->frame] && opcode->count > expansion->most_copies)
            expansion->most_copies = opcode->count;
    find_functor(expansion, map, inside, total);
}

void expansion_of_heaviest_call(struct expansion *expansion, const struct code_map *map)
{
    AUTO_FREE const struct frame **entries = xcalloc(map->frames.count, sizeof(*entries));
    AUTO_FREE double *sums = xcalloc(map->frames.count, sizeof(double));
    AUTO_FREE bool *inside = xcalloc(map->frames.count, sizeof(bool));
    const struct frame *heaviest = NULL;
    struct table by_call = {0};
    double total = 0, most = 0;

    for (size_t i = 0; i < map->frames.count; i++) {
        const struct frame *entry = entries[i] = entry_into_library(map, &map->frames.at[i]);
        const struct node *call = entry ? code_map_parent(map, entry)->node : NULL;

        total += weight_of(map, &map->frames.at[i]);
        if (!call || call->kind != NODE_STATEMENT)
            continue;
        if (!table_get(&by_call, &call, sizeof(call)))
            table_set(&by_call, &call, sizeof(call), &sums[i]);
        double *sum = table_get(&by_call, &call, sizeof(call));
        *sum += weight_of(map, &map->frames.at[i]);
        heaviest = *sum > most ? entry : heaviest;
        most = *sum > most ? *sum : most;
    }
    table_fini(&by_call);
    if (!heaviest)
        return;
    expansion->call = code_map_parent(map, heaviest)->node;
    expansion->callee = short_name(map, heaviest->name);
    expansion->arguments = demangle(map->names.at[heaviest->name]);
    expansion->share = most / total;
    for (size_t i = 0; i < map->frames.count; i++)
        inside[i] = entries[i] && code_map_parent(map, entries[i])->node == expansion->call;
    describe(expansion, map, inside);
}

void expansion_of_kernels(struct expansion *expansion, const struct code_map *map, const struct row *row)
{
    AUTO_FREE bool *is_its = xcalloc(map->functions.count, sizeof(bool));
    AUTO_FREE bool *inside = xcalloc(map->frames.count, sizeof(bool));

    for (size_t i = 0; i < map->functions.count; i++)
        VEC_EACH (part, &row->parts)
            is_its[i] |= part->chain && equals(part->chain->symbol, map->functions.at[i].symbol);
    for (size_t i = 0; i < map->frames.count; i++)
        inside[i] = is_its[map->frames.at[i].function];
    expansion->arguments = demangle(row->parts.at->symbol);
    describe(expansion, map, inside);
}

static void link_own_types(const struct expansion *expansion, const struct program *program,
                           struct finding *finding)
{
    AUTO_STRINGS struct strings told = {0};

    for (const char *at = expansion->arguments; *at && told.count < MOST_OWN_NAMES; at += *at != '\0') {
        size_t length = 0;

        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        const struct node *class = table_get(&program->classes, at, length);
        AUTO_FREE char *name = xstrndup(at, length);
        at += length;
        if (!class || class->source->is_library || strings_contain(&told, name))
            continue;
        struct size_guess size = constants_size(program, class->source, class->name, class->name);
        strings_add(&told, name);
        finding_add_link(finding, node_place(class->source, class->name, class->name),
                         size.exact && size.bytes > 0 ? xformat("it is built for your %s, of about %s", name,
                                                                units_size((int64_t)size.bytes).text)
                                                      : xformat("it is built for your %s", name));
    }
}

/* Those among the arguments of the library's templates that the call's function names before it. */
static void link_constants(const struct node *call, const struct program *program, struct finding *finding)
{
    const struct source *source = call->source;
    const struct node *function = node_enclosing(call, NODE_FUNCTION);
    AUTO_STRINGS struct strings told = {0};

    for (int at = function ? function->body : call->first; at <= call->last; at++) {
        int end =
            token_is(source, at - 2, "::") && token_is(source, at, "<") ? token_angle_end(source, at) : NO_TOKEN;

        for (int word = at; word < end && told.count < MOST_OWN_NAMES; word++) {
            struct place origin = constants_origin(program, call, word);
            int64_t value = constants_evaluate(program, source, word, word);
            AUTO_FREE char *name = tokens_text(source, word, word);

            if (origin.source && value != UNKNOWN_COUNT && !strings_contain(&told, name)) {
                strings_add(&told, name);
                finding_add_link(finding, origin, xformat("it is built for %s = %lld", name, (long long)value));
            }
        }
    }
}

void expansion_explain(const struct expansion *expansion, const struct program *program, struct finding *finding)
{
    const struct node *functor = expansion->functor;

    if (expansion->workhorse)
        finding_say(finding, "Much of that is %s, in %s.", expansion->workhorse, expansion->workhorse_header);
    if (expansion->most_copies >= LEAST_TOLD_COPIES)
        finding_say(finding,
                    "The library unrolls its own loops over your items, into up to %d copies of an instruction, so "
                    "fewer or smaller items make less code.",
                    expansion->most_copies);
    if (functor && expansion->functor_share >= ADVICE_SHARE) {
        AUTO_FREE char *name = functor->kind == NODE_FUNCTION ? node_title(functor) : xstrdup("lambda");

        finding_say(finding, "It inlines your %s, which is %.0f%% of that code.", name,
                    100 * expansion->functor_share);
        finding_add_link(finding, node_place(functor->source, functor->first, functor->first),
                         xstrdup("the library inlines this"));
    }
    link_own_types(expansion, program, finding);
    if (expansion->call)
        link_constants(expansion->call, program, finding);
}

void expansion_fini(struct expansion *expansion)
{
    free(expansion->callee);
    strings_fini(&expansion->headers);
    free(expansion->workhorse);
    free(expansion->workhorse_header);
    free(expansion->arguments);
}

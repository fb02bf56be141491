/*
 * Line info can't tell the copies that an unrolled loop or a macro makes, since they all have one position. But
 * most opcodes come once at a position in each copy, so the middle one of their counts is the number of copies.
 */
#include "profile/copies.h"

#include <math.h>
#include <xxhash.h>

/* One opcode, reached by one way from within a node, in one PTX function. */
struct tally {
    struct node *node;
    int function;
    int depth; /* in loops within the node, which multiply it further, and in calls */
    int count;
};

struct counter {
    VEC(struct tally) tallies;
    struct table known;
};

static void add_tally(struct counter *counter, struct tally tally, uint64_t way)
{
    uint64_t key[] = {(uintptr_t)tally.node, (uint64_t)tally.function, way};
    int index = table_get_index(&counter->known, key, sizeof(key));

    if (index >= 0) {
        counter->tallies.at[index].count += tally.count;
        return;
    }
    table_set_index(&counter->known, key, sizeof(key), (int)counter->tallies.count);
    VEC_PUSH(&counter->tallies, tally);
}

static void tally_opcode(struct counter *counter, const struct code_map *map, const struct opcode_count *opcode)
{
    enum { LOOP_DEPTH = 1000 };
    const struct frame *leaf = &map->frames.at[opcode->frame];
    uint64_t way = opcode->opcode;
    int depth = 0;

    for (const struct frame *frame = leaf; frame; frame = code_map_parent(map, frame), depth++) {
        way = XXH3_64bits_withSeed(&frame->position, sizeof(frame->position), way);
        for (struct node *node = frame->node; node; node = node->parent) {
            bool is_lambda = node->kind == NODE_BLOCK && node->parent && node->parent->kind == NODE_STATEMENT;
            bool is_inlined = node->kind == NODE_FUNCTION && frame->parent >= 0;

            if (is_inlined || (node->kind == NODE_LOOP && node != frame->node))
                add_tally(counter, (struct tally){node, leaf->function, depth, opcode->count}, way);
            depth += LOOP_DEPTH * (node->kind == NODE_LOOP && !node->stays_rolled);
            if (is_lambda && frame->parent >= 0) /* What is around a lambda isn't copied with it. */
                break;
        }
    }
}

static int by_group(const void *first, const void *second)
{
    const struct tally *a = first, *b = second;

    if (a->node != b->node)
        return (uintptr_t)a->node < (uintptr_t)b->node ? -1 : 1;
    if (a->function != b->function)
        return a->function - b->function;
    return a->depth != b->depth ? a->depth - b->depth : a->count - b->count;
}

void copies_count(const struct code_map *map)
{
    struct counter counter = {0};

    VEC_EACH (opcode, &map->opcodes)
        tally_opcode(&counter, map, opcode);
    VEC_SORT(&counter.tallies, by_group);
    for (size_t first = 0, end; first < counter.tallies.count; first = end) {
        const struct tally *group = &counter.tallies.at[first];
        size_t nearest = 0; /* Those that the fewest loops and calls part from the node tell best. */

        for (end = first; end < counter.tallies.count && counter.tallies.at[end].node == group->node &&
                          counter.tallies.at[end].function == group->function;
             end++)
            nearest += counter.tallies.at[end].depth == group->depth;
        int copies = group[nearest / 2].count;
        group->node->most_copies = fmax(group->node->most_copies, copies);
        group->node->all_copies += copies;
    }
    free(counter.tallies.at);
    table_fini(&counter.known);
}

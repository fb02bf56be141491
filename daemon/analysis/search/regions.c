#include "search/regions.h"

#include <string.h>
#include <xxhash.h>

#define DOMINANT_SHARE 0.75
enum { GENERATED_STATEMENTS = 40, GENERATED_TOKENS = 1500, MOST_TRIMMED = 12, LEAST_REPEATS = 3 };

struct site regions_site(struct node *first, struct node *last)
{
    struct site site =
        site_on(first->source->is_ptx ? &kind_ptx_region : &kind_region, first, first->first, last->last);

    site.last_node = last;
    return site;
}

size_t regions_length(const struct site *region)
{
    size_t length = 1;

    for (const struct node *node = region->node; node != region->last_node; node = node->next)
        length++;
    return length;
}

struct site regions_part(const struct site *region, size_t from, size_t count)
{
    struct node *first = region->node;

    while (from-- > 0)
        first = first->next;
    struct node *last = first;
    while (--count > 0)
        last = last->next;
    return regions_site(first, last);
}

static bool is_switch(const struct node *node)
{
    return node->kind == NODE_BRANCH && token_is(node->source, node->name, "switch");
}

/* The cases of a switch can't be taken out of it, but a block or a loop within one case can be entered. */
static struct node *dominant_inner(const struct node *statement)
{
    const struct node *holder = is_switch(statement) && statement->child ? statement->child : statement;

    NODE_EACH_CHILD (child, holder)
        if (child->weight >= DOMINANT_SHARE * statement->weight && (child->child || !is_switch(statement)))
            return child;
    return NULL;
}

/* Two statements of one template have the same shape, whatever their names and numbers. */
static uint64_t shape_of(const struct node *node)
{
    const struct source *source = node->source;
    uint64_t shape = 0;

    if (source->is_ptx)
        return XXH3_64bits(token_text(source, node->first), strcspn(token_text(source, node->first), " \t;"));
    for (int at = node->first; at <= node->last; at++)
        shape = XXH3_64bits_withSeed(token_text(source, at),
                                     token_at(source, at)->kind == TOKEN_MARK && !token_is(source, at, "+ - += -=")
                                         ? token_at(source, at)->length
                                         : 0,
                                     shape + 1);
    return shape;
}

static bool is_odd_one(const struct site *region, const struct node *statement)
{
    uint64_t shape = shape_of(statement);
    int repeats = 0;

    for (const struct node *node = region->node; node != region->last_node->next && repeats < LEAST_REPEATS;
         node = node->next)
        repeats += shape_of(node) == shape;
    return repeats < LEAST_REPEATS;
}

/* The loads before generated code and the stores after it look different from it, and are not its cause. */
static struct site trim_odd_ends(struct site region, double weight)
{
    for (int from_end = 0; from_end <= 1; from_end++) {
        double trimmed = 0;

        for (int i = 0; i < MOST_TRIMMED && regions_length(&region) >= GENERATED_STATEMENTS / 2; i++) {
            const struct node *edge = from_end ? region.last_node : region.node;

            trimmed += edge->weight;
            if (trimmed > 0.1 * weight || !is_odd_one(&region, edge))
                break;
            region = regions_part(&region, !from_end, regions_length(&region) - 1);
        }
    }
    return region;
}

/* The run with the most weight above a toll for each statement, which keeps light ones off its ends. */
static struct site densest_run(const struct node *block)
{
    struct node *start = block->child, *first = start, *last = start;
    double sum = 0, best = 0, count = 0;

    NODE_EACH_CHILD (child, block)
        count++;
    NODE_EACH_CHILD (child, block) {
        if (sum <= 0) {
            sum = 0;
            start = child;
        }
        sum += child->weight - 0.4 * block->weight / count;
        if (sum > best) {
            best = sum;
            first = start;
            last = child;
        }
    }
    return trim_odd_ends(regions_site(first, last), block->weight);
}

bool regions_whole(const struct node *function, struct site *region)
{
    const struct node *body = function->child;

    if (body && body->child)
        *region = regions_site(body->child, body->last_child);
    return body && body->child;
}

bool regions_heaviest(const struct node *function, struct site *region)
{
    struct node *node = function->child;

    if (!node || !node->child)
        return false;
    for (struct node *inner; (inner = dominant_inner(node));)
        node = inner;
    *region = node->kind == NODE_BLOCK && node->child ? densest_run(node) : regions_site(node, node);
    return true;
}

bool regions_is_generated(const struct site *region)
{
    bool is_one_piece = region->node == region->last_node &&
                        (is_switch(region->node) || region->node->kind == NODE_BRANCH || !region->node->child);

    if (is_one_piece)
        return region->last - region->first >= GENERATED_TOKENS / 3;
    size_t length = regions_length(region), plain = 0;
    for (const struct node *node = region->node; node != region->last_node->next; node = node->next)
        plain += !is_odd_one(region, node) || plain > GENERATED_STATEMENTS;
    return length >= 4 * GENERATED_STATEMENTS || (length >= GENERATED_STATEMENTS / 2 && plain * 2 >= length) ||
           (length >= GENERATED_STATEMENTS && region->last - region->first >= GENERATED_TOKENS);
}

void regions_inner(const struct site *region, site_list *inner)
{
    const struct node *statement = region->node;

    if (statement->kind == NODE_BLOCK) {
        if (statement->child)
            VEC_PUSH(inner, regions_site(statement->child, statement->last_child));
        return;
    }
    const struct node *holder = is_switch(statement) && statement->child ? statement->child : statement;
    NODE_EACH_CHILD (child, holder) {
        if (child->kind == NODE_BLOCK && child->child)
            VEC_PUSH(inner, regions_site(child->child, child->last_child));
        else if (child->kind != NODE_BLOCK && !is_switch(statement))
            VEC_PUSH(inner, regions_site(child, child));
    }
}

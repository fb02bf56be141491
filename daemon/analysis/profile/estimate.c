#include "profile/estimate.h"

#include "source/constants.h"
#include "source/macros.h"
#include "source/program.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { UNVISITED, VISITING, VISITED };
enum {
    GUESSED_TRIPS = 16,
    MOST_AUTOMATIC_TRIPS = 128,
    GUESSED_RECURSION = 6,
    MOST_CALL_DEPTH = 100,
    MOST_OVERLOADS = 4
};

#define TOKENS_PER_INSTRUCTION 4.0
#define COSTLY_WORDS "/ % /= %= sin cos tan pow exp log sqrt sinf cosf tanf powf sincos sincosf erf tgamma lgamma"

int64_t estimate_unroll_factor(const struct program *program, const struct node *loop)
{
    if (loop->first == loop->name)
        return UNKNOWN_COUNT;
    AUTO_FREE char *pragma = macros_expand(program, loop->source, loop->first);
    const char *word = strstr(pragma, "unroll");
    if (!word || strstr(pragma, "nounroll"))
        return word ? 1 : UNKNOWN_COUNT;
    word += strlen("unroll");
    word += strspn(word, " \t(");
    return isdigit((unsigned char)*word) ? strtoll(word, NULL, 0) : UNKNOWN_COUNT;
}

double estimate_unrolling(const struct program *program, const struct node *loop)
{
    int64_t trips = constants_trip_count(program, loop), factor = estimate_unroll_factor(program, loop);

    if (loop->first == loop->name)
        return trips > 0 && trips <= MOST_AUTOMATIC_TRIPS ? (double)trips : 2;
    if (factor > 0)
        return (double)(trips > 0 && trips < factor ? trips : factor);
    return trips > 0 ? (double)trips : GUESSED_TRIPS;
}

struct estimator {
    struct program *program;
    VEC(struct node *) finished; /* functions and macros, callees first */
    int depth;
};

static struct node *callee_at(const struct program *program, const struct source *source, int at)
{
    struct node *macro = macros_find(program, source, at);

    if (macro || !token_is(source, at + 1, "( <"))
        return macro;
    return token_lookup(&program->functions, source, at);
}

static double cost_of(struct estimator *estimator, struct node *node);

/* A call within a function's own cycle costs nothing here; it multiplies the function instead. */
static double callee_cost(struct estimator *estimator, struct node *callee)
{
    if (callee->stamp == VISITING)
        callee->copies++;
    if (callee->stamp == UNVISITED && estimator->depth < MOST_CALL_DEPTH) {
        estimator->depth++;
        callee->stamp = VISITING;
        double cost = cost_of(estimator, callee);
        bool unfolds = callee->copies > 0 && token_is(callee->source, callee->first, "template");
        callee->weight = cost * (unfolds ? GUESSED_RECURSION * pow(fmin(callee->copies, 4), GUESSED_RECURSION) : 1);
        callee->stamp = VISITED;
        estimator->depth--;
        VEC_PUSH(&estimator->finished, callee);
    }
    return callee->stamp == VISITED ? callee->weight : 0;
}

/* The next token that belongs to the node itself, and not to a child or to its header. */
static int own_token_from(int at, const struct node **child)
{
    for (; *child && at >= (*child)->first; *child = (*child)->next)
        at = (*child)->last + 1;
    return at;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_OWN_TOKEN(at, node, child) \
    for (int at = own_token_from((node)->body == NO_TOKEN ? (node)->first : (node)->body, &(child)); \
         (at) <= (node)->last; (at) = own_token_from((at) + 1, &(child)))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The instructions in one copy of the node, which it also keeps as its weight for now. */
static double cost_of(struct estimator *estimator, struct node *node)
{
    const struct node *skipped = node->child;
    double calls = 0, inner = 0, inner_own = 0;

    EACH_OWN_TOKEN (at, node, skipped) {
        struct node *callee = callee_at(estimator->program, node->source, at);
        double dearest = 0;

        node->own_weight += token_is(node->source, at, COSTLY_WORDS) ? 15 : 1 / TOKENS_PER_INSTRUCTION;
        for (int i = 0; callee && i < MOST_OVERLOADS; callee = callee->namesake, i++)
            dearest = fmax(dearest, callee_cost(estimator, callee));
        *(macros_find(estimator->program, node->source, at) ? &node->own_weight : &calls) += dearest;
    }
    NODE_EACH_CHILD (child, node) {
        inner += cost_of(estimator, child);
        inner_own += child->own_weight;
    }
    double copies = node->kind == NODE_LOOP ? estimate_unrolling(estimator->program, node) : 1;
    node->weight = (node->own_weight + calls + inner * copies) * node->keep;
    node->own_weight = (node->own_weight + inner_own * copies) * node->keep;
    return node->weight;
}

/* Multiplies one copy's weights by the number of copies, and passes that number on to what the node calls. */
static void spread(const struct program *program, struct node *node, double copies)
{
    const struct node *skipped = node->child;

    node->weight *= copies;
    node->own_weight *= copies;
    EACH_OWN_TOKEN (at, node, skipped) {
        struct node *callee = callee_at(program, node->source, at);

        for (int i = 0; callee && i < MOST_OVERLOADS; callee = callee->namesake, i++)
            callee->copies += node_contains(callee, node) ? GUESSED_RECURSION : copies;
    }
    copies *= node->keep * (node->kind == NODE_LOOP ? estimate_unrolling(program, node) : 1);
    NODE_EACH_CHILD (child, node)
        spread(program, child, copies);
}

static bool is_root(const struct program *program, const struct node *node)
{
    if (node->kind == NODE_DECLARATION)
        return macros_mention(program, node->source, node->first, "__global__ __tile_global__") &&
               macros_find(program, node->source, node->first);
    /* Operators are called without their names, and code compiled with -rdc may be called from another file. */
    return node->kind == NODE_FUNCTION && program_is_device_code(program, node) &&
           (node->stamp == UNVISITED || program_is_kernel(program, node));
}

double estimate_weigh(struct program *program)
{
    struct estimator estimator = {.program = program};
    VEC(struct node *) roots = {0};
    double total = 0;

    for (size_t i = program->nodes.count; i-- > 0;) { /* Callers tend to come last. */
        struct node *node = program->nodes.at[i];

        if (!node->source->is_ptx && is_root(program, node)) {
            callee_cost(&estimator, node);
            VEC_PUSH(&roots, node);
        }
    }
    VEC_EACH (node, &estimator.finished)
        (*node)->copies = 0;
    VEC_EACH (root, &roots) {
        (*root)->copies = token_is((*root)->source, (*root)->name, "operator") ? GUESSED_TRIPS * GUESSED_TRIPS : 1;
        total += (*root)->weight * (*root)->copies;
    }
    for (size_t i = estimator.finished.count; i-- > 0;)
        spread(program, estimator.finished.at[i], estimator.finished.at[i]->copies);
    free(estimator.finished.at);
    free(roots.at);
    return total;
}

#include "profile/tile_code.h"

#include "source/macros.h"
#include "source/program.h"

#include <math.h>

enum { INSTRUCTION_BYTES = 16 };
/* A kernel in which tileiras was stopped has no machine code to weigh. It outweighs all PTX by this factor. */
#define UNFINISHED_OVER_PTX 1000

static bool is_tile_kernel(const struct program *program, const struct node *node)
{
    return node && node->kind == NODE_FUNCTION && !node->source->is_ptx &&
           macros_find_mention(program, node->source, node->first, node->open, "__tile_global__") != NO_TOKEN;
}

/* Nothing tells which statement made which instructions, so each token of the body gets the same share. */
static void add_kernel(struct code_map *map, const struct node *kernel, const char *symbol, double weight)
{
    const struct node *body = kernel->child ? kernel->child : kernel;

    VEC_PUSH(&map->functions, (struct ptx_function){xstrdup(symbol), .is_kernel = true, .weight = weight});
    for (int at = body->first; at <= body->last; at++) {
        const struct token *token = token_at(body->source, at);

        VEC_PUSH(&map->frames, (struct frame){.parent = -1,
                                              .function = (int)map->functions.count - 1,
                                              .node = token->owner,
                                              .line = token->line,
                                              .weight = weight / (body->last - body->first + 1),
                                              .name = -1});
    }
}

static void add_unfinished(struct code_map *map, const struct program *program)
{
    double ptx_weight = 1;

    VEC_EACH (function, &map->functions)
        ptx_weight += function->weight;
    VEC_EACH (node, &program->nodes) {
        AUTO_FREE char *name = is_tile_kernel(program, *node) ? node_name(*node) : NULL;

        if (name)
            add_kernel(map, *node, name, UNFINISHED_OVER_PTX * ptx_weight);
    }
}

/* The ptxas that tileiras runs comes after it among the stages, and fatbinary follows once it has ended. */
static bool was_stopped_in_tileiras(const struct measurement *compile)
{
    size_t count = compile->stages.count;

    count -= count && equals(compile->stages.at[count - 1].tool, "ptxas");
    return measurement_was_stopped(compile) && count && equals(compile->stages.at[count - 1].tool, "tileiras");
}

void tile_code_add(struct code_map *map, const struct program *program, const struct measurement *compile,
                   const char *arch)
{
    if (was_stopped_in_tileiras(compile))
        add_unfinished(map, program);
    VEC_EACH (kernel, &compile->kernels) {
        const struct node *definition = program_find_kernel(program, kernel->symbol);

        if (measurement_is_for(kernel, arch) && is_tile_kernel(program, definition))
            add_kernel(map, definition, kernel->symbol, fmax(1, (double)kernel->code_bytes / INSTRUCTION_BYTES));
    }
    code_map_scale(map);
}

/* Which of the user's Python statements each instruction of Triton's PTX comes from. */
#pragma once

#include "source/source.h"

/* Weights are in instructions, as ptx_cost counts them. */
struct python_line {
    struct place place;
    bool is_unrolled;  /* a loop whose body is written out for each trip */
    double own_weight; /* with the functions of Triton's that it calls */
    double weight;     /* with its body, and the user's functions that it calls */
    int frame;         /* its heaviest */
};

/* A statement within its callers and the unrolled loops around it. */
struct python_frame {
    int parent; /* or -1 */
    int line;
    double weight;
};

/* Empty when zeroed, and when the PTX comes from no Python that the snapshot has. Borrows from its program. */
struct python_map {
    const struct source *ptx;
    const struct node *body; /* of the kernel, in the PTX */
    struct place kernel;     /* its `def` and its body */
    VEC(struct python_line) lines;
    VEC(struct python_frame) frames;
    int *by_token; /* an instruction's frame; -1 for any other token */
    double weight;
};

/* The program has been parsed. */
void python_map_read(struct python_map *map, const struct program *program, const struct source *ptx,
                     const char *cwd);
/* Whether the instruction comes from the line, its body or what it calls. */
bool python_map_is_within(const struct python_map *map, int token, int line);
/* The indexes of all lines, by falling own weight. The caller frees them. */
int *python_map_rank(const struct python_map *map);
/* The statements that most of a place in the PTX comes from; no place if there are none. */
struct place python_map_origin(const struct python_map *map, struct place generated);
void python_map_fini(struct python_map *map);

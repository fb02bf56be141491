/* Which nodes expand into the most code. It says where to probe first, and is never the proof. */
#pragma once

#include "search/source/source.h"

/* One place in a chain of inlined calls. */
struct frame {
    int parent; /* the call, or -1 */
    int function;
    struct node *node; /* NULL outside the user's files */
    int line;
    double weight; /* of the instructions right here */
};

struct ptx_function {
    char *symbol;
    bool is_kernel;
    double weight;
    double scale; /* how much its instructions count */
};

/* Empty when zeroed; an empty profile weighs by estimate, from the source alone. */
struct profile {
    VEC(struct frame) frames;
    VEC(struct ptx_function) functions;
};

/* Reads PTX that has line info, or that is itself the program's source `own`. */
void profile_read(struct profile *profile, const struct program *program, const char *ptx,
                  const struct source *own);
/* Counts only the kernel with this symbol, and the functions that any kernel calls. */
void profile_focus(struct profile *profile, const char *symbol);
/* Sets the weight and copies of every node, with each `keep` applied, and returns the total. */
double profile_weigh(const struct profile *profile, struct program *program);
/* The frame in nodes `first` to `last` that lies on the heaviest chain, or NULL. */
const struct frame *profile_heaviest_frame(const struct profile *profile, const struct node *first,
                                           const struct node *last);
void profile_fini(struct profile *profile);

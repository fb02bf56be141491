/*
 * The lines of the user's that lead to each kernel. Every kernel of the preprocessed unit is made to call a
 * deprecated template, so the compiler warns once for each instantiation, and says what asked for it.
 */
#pragma once

#include "profile/unit.h"

/* A line of the user's that instantiates something. */
struct step {
    struct place place;
    char *callee;      /* without arguments, as in thrust::sort */
    char *own_types;   /* the user's classes among its arguments, or "" */
    uint64_t leads_to; /* tells apart the instantiations that hold the next step, or after the last, the callee's */
    bool passes_lambda; /* to the callee; the compiler leaves what is within a generic one out of the chain */
};

struct chain {
    char *symbol;
    struct place definition;   /* no place for a library's kernel */
    struct strings parameters; /* of the kernel's template, each as NAME=VALUE */
    VEC(struct step) steps;    /* outermost first */
};

/* Owns everything but the sources. */
typedef VEC(struct chain) chain_list;

/* Appends the unit's text with its kernels marked. */
void chains_mark(const struct unit *unit, struct text *marked);
/* Reads what the compile of that text printed, and its PTX. */
void chains_read(chain_list *chains, const struct unit *unit, const struct program *program, const char *messages,
                 const char *ptx);
void chains_fini(chain_list *chains);

/* What PTX says of the Python that it was generated from, as Triton's does. */
#pragma once

#include "nvcc/ptx.h"

/* Owns everything in it. */
struct ptx_origin {
    char *kernel;                   /* the symbol of the first, or NULL */
    struct ptx_position definition; /* of that kernel; the line is 0 without line info */
    struct strings files;           /* absolute, by their numbers; "" for one that isn't Python */
};

/* A call that was inlined between two labels, which point into the PTX. */
struct ptx_call {
    const char *begin, *end;
    struct ptx_position position;
};

typedef VEC(struct ptx_call) ptx_call_list;

void ptx_origin_read(struct ptx_origin *origin, const char *ptx, const char *cwd);
/* NULL unless that file is Python. */
const char *ptx_origin_file(const struct ptx_origin *origin, int number);
void ptx_origin_fini(struct ptx_origin *origin);
/* From the DWARF, the only place where Triton up to 3.3 tells them. The caller frees `calls->at`. */
void ptx_origin_read_calls(const char *ptx, ptx_call_list *calls);

/* A compiler's output as a graph: its functions and data, on the host and the device, and what each refers to. */
#pragma once

#include "base/table.h"
#include "base/text.h"

enum piece_kind {
    PIECE_CODE,
    PIECE_CONSTANT, /* nothing writes to it, so two copies are as good as one */
    PIECE_VARIABLE,
    PIECE_EXTERNAL, /* only a name, which another object or a library defines */
};

enum linkage { LINKAGE_LOCAL, LINKAGE_WEAK, LINKAGE_STRONG };

/* The types of references that no relocation stands for. */
enum { REFERENCE_IN_PTX = -1, REFERENCE_TO_HANDLERS = -2, REFERENCE_TO_DEVICE = -3 };

struct reference {
    struct piece *target;
    int64_t addend; /* from the target's start */
    uint64_t offset;
    int type;
};

/* Owns its name, bytes and list. */
struct piece {
    char *name; /* its symbol; NULL for a literal */
    enum piece_kind kind;
    enum linkage linkage;
    char arch[16];     /* of device code; "" on the host */
    struct text bytes; /* without the zeros at the end of data; on the device, PTX with neutral names */
    uint64_t size;     /* with those zeros; 0 when the compiler doesn't say */
    uint64_t layout;   /* its alignment, and whether each thread has its own */
    VEC(struct reference) references;
    bool is_kernel;

    bool is_pointed_to; /* a function of the host whose address is taken */
    bool is_inline;     /* any object may define it, as it may a template's instantiation */
    bool is_used_here;  /* what its own object must define leads to it */
    struct piece *twin; /* the next of a ring of functions that the compiler makes together, or NULL */
    size_t object;      /* which of the objects it came from, counted from 0 */
};

/* A name by which other objects can get at a piece. */
struct exported {
    char *key; /* see pieces_key */
    struct piece *piece;
    int64_t offset;
    enum linkage linkage;
    int visibility;
};

/* An element of a section that the loader or the program walks through, such as .init_array. */
struct table_element {
    char *section;
    struct piece *piece;
};

/* Of one or more objects, in the order of their link. Empty when zeroed, and owns everything in it. */
struct pieces {
    VEC(struct piece *) all;
    VEC(struct exported) exports;
    VEC(struct table_element) elements;
    struct table export_by_key; /* the one that the linker would choose */
    size_t objects;
};

/* `name` may be NULL. The piece belongs to the object that is being read. */
struct piece *pieces_add(struct pieces *pieces, enum piece_kind kind, const char *name, const char *arch);
/* Passes over a symbol that is global only because nvcc makes file-local ones so. */
void pieces_export(struct pieces *pieces, const char *symbol, struct exported export);
/* The caller frees it. Each architecture has names of its own. */
char *pieces_key(const char *symbol, const char *arch);
const struct exported *pieces_find(const struct pieces *pieces, const char *key);
void pieces_fini(struct pieces *pieces);

/* Sets a piece of data. `bytes` is NULL for zeros. */
void piece_set_data(struct piece *piece, const char *bytes, size_t length);

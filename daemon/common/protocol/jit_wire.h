/*
 * What the preloaded library, a JIT keeper and its child say to each other. A request is one call of NVRTC or
 * nvJitLink with all that it depends on. The reply is all that the caller can ask afterwards, or empty for "make
 * the call yourself". It is built into the library too, so it uses nothing but glibc, and never ends a process.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set by `exec`: the path of ptxwatchd. */
#define JIT_KEEPER_VARIABLE "PTXWATCH_JIT_KEEPER"
/* The keeper's option. Its number changes with the tags, since a program may outlive an upgrade. */
#define JIT_KEEPER_OPTION "--jit-keeper-2"
enum { JIT_KEEPER_FD = 3 };

enum jit_call { JIT_COMPILE, JIT_LINK_ADD, JIT_LINK_COMPLETE };

enum jit_tag {
    JIT_CALL, /* number: the jit_call; bytes: the path of the caller's library */
    JIT_FOLDER,
    JIT_UMASK, /* in octal */
    JIT_VARIABLE,
    JIT_OPTION,
    JIT_NAME,         /* missing for NULL */
    JIT_SOURCE,       /* number: a link input's type */
    JIT_INPUT_FILE,   /* likewise */
    JIT_FILE_CONTENT, /* what that file held, in case the call must be made again after the program has changed it
                       */
    JIT_HEADER_NAME,
    JIT_HEADER,
    JIT_EXPRESSION,
    JIT_PCH_HEAP, /* only of a compile that has to do with a PCH. number: how often the size_t in bytes was set */
    JIT_COST,     /* the child's time and memory, for the keeper */
    JIT_STOPPED,  /* the job didn't end by itself, and the status and the log are ours */

    /* From here on, the number is the status that a call gave. */
    JIT_STATUS,
    JIT_LOWERED,            /* bytes: an expression, a NUL and its name */
    JIT_UNKNOWN_EXPRESSION, /* of asking for a name that was never added */
    JIT_LATE_EXPRESSION,    /* of adding a name after the compile */
    JIT_PCH_STATUS,
    JIT_PCH_REQUIRED,
    JIT_LOG, /* the first of the outputs */
    JIT_INFO_LOG,
    JIT_PTX,
    JIT_CUBIN,
    JIT_LTOIR,
    JIT_NVVM,
    JIT_OPTIX_IR,
    JIT_TILE_IR,
};

/* Each output has two calls: this name, and the same with "Size". */
#define JIT_NVRTC_OUTPUTS(X) \
    X(nvrtcGetProgramLog, JIT_LOG) \
    X(nvrtcGetPTX, JIT_PTX) \
    X(nvrtcGetCUBIN, JIT_CUBIN) \
    X(nvrtcGetLTOIR, JIT_LTOIR) \
    X(nvrtcGetNVVM, JIT_NVVM) \
    X(nvrtcGetOptiXIR, JIT_OPTIX_IR) \
    X(nvrtcGetTileIR, JIT_TILE_IR)
#define JIT_LINK_OUTPUTS(X) \
    X(nvJitLinkGetErrorLog, JIT_LOG) \
    X(nvJitLinkGetInfoLog, JIT_INFO_LOG) \
    X(nvJitLinkGetLinkedPtx, JIT_PTX) \
    X(nvJitLinkGetLinkedCubin, JIT_CUBIN) \
    X(nvJitLinkGetLinkedLTOIR, JIT_LTOIR)

/* The bytes are followed by a NUL, and padding. */
struct jit_field {
    uint32_t tag;
    int32_t number;
    uint64_t length;
    char bytes[];
};

/* Empty when zeroed. Owns `data`. Once memory has run out it is broken, and can't be sent. */
struct jit_message {
    char *data;
    size_t length, capacity;
    bool is_broken;
};

void jit_fini(struct jit_message *message);

#define AUTO_JIT __attribute__((cleanup(jit_fini)))

/* NULL `bytes` leaves zeros for the caller to fill in. The field moves when the next is added; NULL if broken. */
struct jit_field *jit_add(struct jit_message *message, enum jit_tag tag, int number, const void *bytes,
                          size_t length);

/* Adds nothing for NULL. */
void jit_add_string(struct jit_message *message, enum jit_tag tag, const char *string);

void jit_add_all(struct jit_message *message, const struct jit_message *more);

/* The first field with the tag that comes after `field`, or with NULL the first of all. NULL if there is none. */
const struct jit_field *jit_next(const struct jit_message *message, const struct jit_field *field,
                                 enum jit_tag tag);

const struct jit_field *jit_find(const struct jit_message *message, enum jit_tag tag);

const char *jit_string(const struct jit_message *message, enum jit_tag tag);

/* Whether the field has exactly these bytes. No field holds NULL. */
bool jit_field_holds(const struct jit_field *field, const char *bytes, size_t length);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define JIT_EACH(field, message, tag) \
    for (const struct jit_field *field = jit_find(message, tag); field; field = jit_next(message, field, tag))
/* NOLINTEND(bugprone-macro-parentheses) */

bool jit_send_reply(int fd, const struct jit_message *reply);

/* The sender's stdout and stderr go with a request, since some options make the compiler print. */
bool jit_send_request(int fd, const struct jit_message *request);

/* Replaces the message. Streams that come with it become this process's own. False at the end, or on failure. */
bool jit_receive(int fd, struct jit_message *message);

/* After a request, so that a pipe ends when the program closes it. Our stdin is /dev/null. */
void jit_drop_streams(void);

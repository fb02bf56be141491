/* LAUNCH: the options that say how to run a kernel. */
#pragma once

#include "cli.h"

#define LAUNCH_OPTIONS \
    {"kernel", OPTION_VALUE}, {"grid", OPTION_VALUE}, {"block", OPTION_VALUE}, {"cluster", OPTION_VALUE}, \
        {"shared", OPTION_VALUE}, {"rtol", OPTION_VALUE}, {"device", OPTION_VALUE}, {"cold", OPTION_FLAG}, \
        {"arg", OPTION_VALUES}, {"launch", OPTION_VALUE}, {"type", OPTION_VALUES}, \
    { \
        "symbol", OPTION_VALUES \
    }

#define LAUNCH_HELP \
    "  --launch FILE    what `capture` wrote, in place of a shape and arguments\n" \
    "  --type [NAME=]T  what its memory holds, such as arg2=f16, or f32 for all that has no type\n" \
    "  --kernel NAME    plain, demangled or mangled; needed when several would do\n" \
    "  --grid X[,Y,Z]   blocks (default: 1)\n" \
    "  --block X[,Y,Z]  threads in a block (default: 128)\n" \
    "  --cluster X[,Y,Z]  blocks in a cluster\n" \
    "  --shared SIZE    dynamic shared memory\n" \
    "  --arg SPEC       one for each parameter; with none, the kernel's last launch or derived ones\n" \
    "                     f32=0.5            a scalar (i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64)\n" \
    "                     f32:4096=FILL      a buffer; FILL is zero, iota, a number, random[:LO:HI] or @FILE\n" \
    "                     tex:f32:4096=FILL  a buffer as a 1D texture object\n" \
    "                     f32::12=FILL, bytes=zero, bytes=@FILE, struct=SPEC,SPEC...  a struct by value\n" \
    "  --symbol NAME=SPEC  fill a __device__ or __constant__ variable\n" \
    "  --rtol R         relative tolerance when float outputs are compared (default: 1e-4)\n" \
    "  --cold           flush the L2 cache before each sample\n" \
    "  --device N       which GPU (default: 0)\n"

/* The launch as the socket takes it, with the paths after '@' made absolute. */
json_t *launch_options_json(const struct invocation *invocation);
/* The options that would repeat a launch. The caller frees them. */
char *launch_options_text(const json_t *launch);

/* What `exec` and the library that it preloads agree on for compilers that the build starts by itself. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* The launcher's path. While it is set, a compiler that starts makes itself a job; within a compile it is unset. */
#define LAUNCH_VARIABLE "PTXWATCH_LAUNCHER"

/* `name` has no folder. */
static inline bool launch_is_compiler(const char *name)
{
    return strcmp(name, "nvcc") == 0 || strcmp(name, "ptxas") == 0 ||
           strncmp(name, "ptxas-", strlen("ptxas-")) == 0;
}

/*
 * The path of a file to which the library appends notes for `exec`. It is unset within a host command, so that the
 * programs which that starts aren't noted. A note is a row of fields, each a letter, a text and a NUL.
 */
#define LAUNCH_NOTES_VARIABLE "PTXWATCH_NOTES"

enum launch_field {
    LAUNCH_HOST_COMMAND = 'H', /* begins a note, with seconds since 1970; the words are the cwd and the argv */
    LAUNCH_UNSEEN = 'U',       /* begins a note, with a program or library that compiles inside the process */
    LAUNCH_WORD = 'W',
    LAUNCH_END = 'E',
};

enum host_tool { HOST_TOOL_NONE, HOST_TOOL_DRIVER, HOST_TOOL_ARCHIVER, HOST_TOOL_LINKER };

/* `name` has no folder. It may have a target before it and a version after it, as x86_64-linux-gnu-g++-12 has. */
static inline enum host_tool launch_host_tool(const char *name)
{
    static const struct {
        const char *name;
        enum host_tool tool;
    } tools[] = {
        {"gcc", HOST_TOOL_DRIVER},     {"g++", HOST_TOOL_DRIVER},    {"cc", HOST_TOOL_DRIVER},
        {"c++", HOST_TOOL_DRIVER},     {"clang", HOST_TOOL_DRIVER},  {"clang++", HOST_TOOL_DRIVER},
        {"ar", HOST_TOOL_ARCHIVER},    {"ld", HOST_TOOL_LINKER},     {"ld.bfd", HOST_TOOL_LINKER},
        {"ld.gold", HOST_TOOL_LINKER}, {"ld.lld", HOST_TOOL_LINKER}, {"ld.mold", HOST_TOOL_LINKER},
    };
    size_t end = strlen(name), start;

    while (end > 0 && strchr("0123456789.-", name[end - 1]))
        end--;
    for (start = end; start > 0 && name[start - 1] != '-';)
        start--;
    for (size_t i = 0; i < sizeof(tools) / sizeof(*tools); i++)
        if (strlen(tools[i].name) == end - start && strncmp(name + start, tools[i].name, end - start) == 0)
            return tools[i].tool;
    return HOST_TOOL_NONE;
}

#include "nvcc/stage.h"

#include <ctype.h>
#include <string.h>

bool stage_is_driver(const char *program)
{
    return among(program, "sh dash bash env nvcc gcc g++ cc c++ collect2 ccache sccache ptxwatch ptxwatchd") ||
           starts_with(program, "x86_64-") || starts_with(program, "aarch64-") || starts_with(program, "gcc-") ||
           starts_with(program, "g++-");
}

char *stage_arch(char *const *argv)
{
    static const char options[] = "-arch --arch --gpu-name -target-cpu";

    for (; argv && *argv; argv++) {
        const char *equal = strchrnul(*argv, '=');
        const char *value = !bytes_among(*argv, (size_t)(equal - *argv), options) ? NULL
                            : *equal                                              ? equal + 1
                                                                                  : argv[1];

        if (value && (starts_with(value, "sm_") || starts_with(value, "compute_")) &&
            isdigit((unsigned char)strchr(value, '_')[1]))
            return xformat("sm%.8s", strchr(value, '_'));
    }
    return NULL;
}

bool stage_same_number(const char *arch, const char *other)
{
    return starts_with(arch, "sm_") && starts_with(other, "sm_") &&
           strtol(arch + strlen("sm_"), NULL, 10) == strtol(other + strlen("sm_"), NULL, 10);
}

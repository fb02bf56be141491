/* Fuzzes command lines and options files. */
#include "fuzz.h"
#include "nvcc/traits.h"

static void fuzz(const char *bytes, size_t length)
{
    AUTO_STRINGS struct strings argv = {0};
    struct command command;

    strings_add(&argv, length % 3 ? "nvcc" : length % 2 ? "ptxas" : "clang++");
    command_split_options(bytes, &argv);
    command_parse(&command, argv.at, "/no/where");
    traits_is_repeatable(&command);
    traits_pipelines(&command, 8);
    traits_cores_each(&command, 8);
    free(traits_flags(&command, "/no", bytes, NULL));
    command_fini(&command);
}

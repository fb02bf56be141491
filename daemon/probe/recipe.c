#include "probe/recipe.h"

#include "base/files.h"
#include "base/path.h"

#include <ctype.h>
#include <string.h>

bool recipe_can_narrow(const struct command *command)
{
    const struct argument *language = command_find(command, "-x");
    bool is_cuda = command->sources.count == 1 &&
                   (ends_with(command->sources.at[0], ".cu") || (language && equals(language->value, "cu")));
    bool links = command_find(command, "-dlink") || (!command->mode && command_find(command, "-dlto"));

    VEC_EACH (argument, &command->arguments)
        links |= argument->role == ROLE_ARCH && !command->mode && strstr(argument->value, "lto_");
    return is_cuda && !links && (command->compiler == COMPILER_NVCC || command->compiler == COMPILER_WRAPPER);
}

static bool names_arch(const char *value, const char *prefix, const char *arch)
{
    AUTO_FREE char *name = xformat("%s%s", prefix, arch + strlen("sm_"));

    for (const char *at = value; (at = strstr(at, name)); at++)
        if (!isalnum((unsigned char)at[strlen(name)]))
            return true;
    return false;
}

enum depth recipe_narrow_depth(const struct command *command, const char *arch)
{
    bool is_chosen = false, is_real = false;

    if (among(command->mode, "-ptx -optix-ir -ltoir") || command_find(command, "-dlto"))
        return DEPTH_PTX;
    VEC_EACH (argument, &command->arguments) {
        if (argument->role != ROLE_ARCH)
            continue;
        is_chosen = true;
        is_real |= among(argument->value, "all all-major native") ||
                   (arch ? names_arch(argument->value, "sm_", arch) : !!strstr(argument->value, "sm_"));
    }
    return is_real || !is_chosen ? DEPTH_CUBIN : DEPTH_PTX;
}

/* With no architecture to narrow to, the user's first one serves. */
static void add_one_arch(const struct command *command, const char *arch, struct strings *argv)
{
    const struct argument *chosen = NULL;
    size_t count = 0;

    VEC_EACH (argument, &command->arguments) {
        count += argument->role == ROLE_ARCH;
        if (argument->role == ROLE_ARCH && (!chosen || (arch && names_arch(argument->value, "sm_", arch))))
            chosen = argument;
    }
    if (!chosen)
        return;
    const char *virtual = strstr(chosen->value, "compute_"), *real = strstr(chosen->value, "sm_");
    if (count == 1 && equals(chosen->name, "-arch") && (virtual || real)) {
        command_copy_argument(command, chosen, argv);
    } else if (arch && virtual && names_arch(chosen->value, "sm_", arch)) {
        strings_add_owned(argv, xformat("-gencode=arch=%.*s,code=%s", (int)strcspn(virtual, ","), virtual, arch));
    } else if (arch || virtual) {
        const char *number = arch ? arch + strlen("sm_") : virtual + strlen("compute_");

        strings_add_owned(argv, xformat("-arch=sm_%.*s", (int)strcspn(number, ",]\""), number));
    }
}

static void add_mirrored(const struct command *command, const struct argument *argument, const char *folder,
                         struct strings *argv)
{
    AUTO_STRINGS struct strings paths = {0}, given = {0};

    command_resolve_paths(command, argument, &paths);
    strings_add_split(&given, argument->value, ',');
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *mirrored = xformat("%s/tree%s", folder, paths.at[i]);

        if (argument->name)
            strings_add(argv, argument->name);
        /* A pre-included header may also be one that is found through -I. */
        strings_add(argv,
                    argument->role == ROLE_PRE_INCLUDE && !files_is_regular(mirrored) ? given.at[i] : mirrored);
    }
}

static bool is_overridden(const struct command *command, const struct argument *argument,
                          const struct strings *flags)
{
    VEC_EACH (flag, flags) {
        AUTO_FREE char *name = xstrndup(*flag + strspn(*flag, "-"), strcspn(*flag + strspn(*flag, "-"), "="));

        for (size_t i = 0; among(name, "maxrregcount Ofc") && i < argument->count; i++)
            if (strstr(command->words.at[argument->first + i], name) ||
                equals(argument->name ? argument->name + 1 : NULL, name))
                return true;
    }
    return false;
}

static void add_arguments(const struct command *command, const struct variant *variant, const char *folder,
                          struct strings *argv)
{
    AUTO_STRINGS struct strings flags = {0};
    bool narrow = variant->depth != DEPTH_WHOLE;

    strings_add_split(&flags, variant->flags ? variant->flags : "", ' ');
    VEC_EACH (argument, &command->arguments) {
        enum role role = argument->role;
        bool writes =
            role == ROLE_OUTPUT || role == ROLE_OUTPUT_FOLDER || role == ROLE_DEPFILE || role == ROLE_SIDE_OUTPUT;
        bool widens =
            role == ROLE_MODE || role == ROLE_ARCH || role == ROLE_OBJECT || among(argument->name, "-dlto -Werror");

        if (role == ROLE_SOURCE || role == ROLE_INCLUDE_FOLDER || role == ROLE_SYSTEM_FOLDER ||
            role == ROLE_PRE_INCLUDE)
            add_mirrored(command, argument, folder, argv);
        else if (narrow && equals(argument->name, "-dc"))
            strings_add(argv, "-rdc=true");
        else if (!writes && !(narrow && widens) && !is_overridden(command, argument, &flags))
            command_copy_argument(command, argument, argv);
    }
    strings_add_all(argv, flags.at);
}

/* A header that the snapshot lacks, such as one of the toolkit, is read where it lives. */
static void add_live_folders(const struct command *command, struct strings *argv)
{
    if (command->compiler == COMPILER_PTXAS || command->compiler == COMPILER_NVLINK)
        return;
    VEC_EACH (folder, &command->include_folders)
        strings_add_owned(argv, xformat("-I%s", *folder));
    VEC_EACH (folder, &command->system_folders)
        strings_add_all(argv, (char *[]){"-isystem", *folder, NULL});
    VEC_EACH (source, &command->sources) {
        AUTO_FREE char *folder = path_folder(*source);
        AUTO_FREE char *for_host = xformat("-Xcompiler=-idirafter,'%s'", folder);

        /* Last of all, or a string.h beside the source would hide the system's. */
        if (command->compiler == COMPILER_CLANG)
            strings_add_all(argv, (char *[]){"-idirafter", folder, NULL});
        else if (!strpbrk(folder, ",'\"\\"))
            strings_add(argv, for_host);
    }
}

/* Of two such options the host compiler obeys the last, so these keep it from writing among the user's files. */
static void divert_host_outputs(const struct command *command, struct strings *argv)
{
    AUTO_FREE char *options = command_host_options(command);

    if (strstr(options, " -MF"))
        strings_add(argv, "-Xcompiler=-MF,/dev/null");
    if (strstr(options, "-save-temps"))
        strings_add(argv, "-Xcompiler=-save-temps=obj");
}

char *recipe_command(const struct command *command, const char *arch, const struct variant *variant,
                     const char *folder, struct strings *argv)
{
    static const char *const modes[][2] = {
        [DEPTH_PREPROCESS] = {"-E", ".ii"}, [DEPTH_PTX] = {"-ptx", ".ptx"}, [DEPTH_CUBIN] = {"-cubin", ".cubin"}};
    bool narrow = variant->depth != DEPTH_WHOLE;
    const char *suffix = narrow                   ? modes[variant->depth][1]
                         : command->outputs.count ? path_suffix(command->outputs.at[0])
                                                  : "";
    char *output = xformat("%s/out/probe%s", folder, suffix);

    /* A cache in front of the compiler would answer instead of it. */
    for (size_t i = equals(path_base(command->words.at[0]), "env") ? 0 : command->compiler_word;
         i <= command->compiler_word; i++)
        strings_add(argv, command->words.at[i]);
    add_arguments(command, variant, folder, argv);
    add_live_folders(command, argv);
    divert_host_outputs(command, argv);
    if (narrow) {
        add_one_arch(command, arch, argv);
        strings_add(argv, modes[variant->depth][0]);
    }
    bool has_many_outputs = command->sources.count > 1 && command->mode && !equals(command->mode, "-lib") &&
                            !command_find(command, "-dlink");
    strings_add(argv, has_many_outputs ? "-odir" : "-o");
    strings_add_owned(argv, has_many_outputs ? path_folder(output) : xstrdup(output));
    return output;
}

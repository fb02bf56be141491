#include "probe/targets.h"

#include "nvcc/stage.h"

#include <stdio.h>
#include <string.h>

typedef VEC(struct target) target_list;

static void spell(char *to, size_t size, const char *name)
{
    const char *number = strchr(name, '_') + 1;

    snprintf(to, size, "sm_%.*s", (int)strspn(number, "0123456789af"), number);
}

/* One for each sm_ among `codes`, or else one that stops at PTX. */
static void add_targets(target_list *targets, const char *virtual, const char *codes)
{
    struct target target = {0};
    size_t known = targets->count;

    spell(target.virtual, sizeof(target.virtual), virtual);
    for (const char *at = codes; (at = strstr(at, "sm_")); at++) {
        spell(target.real, sizeof(target.real), at);
        VEC_PUSH(targets, target);
    }
    if (targets->count == known)
        VEC_PUSH(targets, target);
}

static void list_targets(const struct command *command, target_list *targets)
{
    const struct argument *arch = command_find(command, "-arch"), *code = command_find(command, "-code");

    if (arch && strchr(arch->value, '_'))
        add_targets(targets, arch->value, code ? code->value : arch->value);
    VEC_EACH (argument, &command->arguments) {
        const char *virtual = equals(argument->name, "-gencode") ? strstr(argument->value, "compute_") : NULL;

        if (virtual)
            add_targets(targets, virtual, argument->value);
    }
}

static int likeness(const struct target *target, const char *arch)
{
    int by_name = equals(target->real, arch)                 ? 4
                  : equals(target->virtual, arch)            ? 3
                  : stage_same_number(target->real, arch)    ? 2
                  : stage_same_number(target->virtual, arch) ? 1
                                                             : 0;

    return by_name ? 2 * by_name + (target->real[0] != '\0') : 0;
}

struct target targets_find(const struct command *command, const char *arch)
{
    target_list targets = {0};
    struct target best = {0};

    list_targets(command, &targets);
    VEC_EACH (target, &targets)
        if (arch ? likeness(target, arch) > likeness(&best, arch) : target == targets.at)
            best = *target;
    /* -arch=native, all and the default name no architecture, and build machine code for each. */
    if (arch && !best.virtual[0]) {
        snprintf(best.virtual, sizeof(best.virtual), "%s", arch);
        snprintf(best.real, sizeof(best.real), "%s", arch);
    }
    free(targets.at);
    return best;
}

void targets_list_virtual(const struct command *command, struct strings *archs)
{
    target_list targets = {0};

    list_targets(command, &targets);
    VEC_EACH (target, &targets)
        strings_add_new(archs, target->virtual);
    free(targets.at);
}

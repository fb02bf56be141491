/* Choosing a kernel by name, and arguments from its signature. */
#pragma once

#include "device/launch.h"

/* Whether `name` is the kernel's plain, demangled or mangled name. */
bool signature_matches(const char *symbol, const char *name);
/* The same, or a part of its name before the signature. */
bool signature_matches_part(const char *symbol, const char *name);
/*
 * The one kernel that `name` means. Without a name it is the only kernel, or the only one that the launch's
 * arguments fit. NULL with -ENOENT when there is none, or -EINVAL when several would do.
 */
const struct kernel *signature_choose(const kernel_list *kernels, const char *name, struct launch *launch,
                                      struct error *err);
/* What a parameter, one of `count`, points to; NULL unless the mangled name says that it is numbers. */
const struct number_type *signature_pointee(const char *symbol, size_t index, size_t count);
/* An array of argument specs that the kernel is likely to run with. */
json_t *signature_derive_arguments(const struct kernel *kernel, const struct launch *launch);

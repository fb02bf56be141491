/* C++ symbols as people read them. The caller frees the results. */
#pragma once

#include "base/json.h"

/* "_Z5solvePf" gives "solve(float*)". A symbol that isn't mangled stays as it is. */
char *demangle(const char *symbol);
/* "void ns::solve<4>(float*)" gives "ns::solve<4>". */
char *demangle_without_signature(const char *name);
/* "void ns::solve<4>(float*)" gives "solve". */
char *demangle_plain_name(const char *name);
/* A name without the inline namespaces that version a library, such as CUB_300001_SM_900. */
char *demangle_unversioned(const char *name);
/* A symbol's name in a form that is the same in every compile of the source, whatever its path or architectures. */
char *demangle_comparable(const char *symbol);

/* The rest is for people, and never longer than this. */
enum { DEMANGLE_SHORT_BYTES = 96 };

/* An unversioned name without its signature, and with the arguments of templates folded to ... until it fits. */
char *demangle_short(const char *name);
/* What the instantiations of a template share: "void cub::detail::sort<int, 4>(int*)" gives "cub::sort". */
char *demangle_template(const char *name);
/*
 * Gives each object that has a name under `key` its "short_" + key and its "template". Different names get
 * different short ones: the arguments that all instantiations of a template share are folded first.
 */
void demangle_shorten_all(json_t *objects, const char *key);

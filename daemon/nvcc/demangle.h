/* C++ symbols as people read them. The caller frees the results. */
#pragma once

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
/* An unversioned name without its signature, and with the arguments of templates folded to <...> until it fits a
 * line. */
char *demangle_short(const char *name);

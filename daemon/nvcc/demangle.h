/* C++ symbols as people read them. The caller frees the results. */
#pragma once

/* "_Z5solvePf" gives "solve(float*)". A symbol that isn't mangled stays as it is. */
char *demangle(const char *symbol);
/* "void ns::solve<4>(float*)" gives "ns::solve<4>". */
char *demangle_without_signature(const char *name);
/* "void ns::solve<4>(float*)" gives "solve". */
char *demangle_plain_name(const char *name);

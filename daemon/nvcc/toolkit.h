/* Which release a compiler belongs to, without running it. */
#pragma once

/* "13.0.88", or NULL for a program that isn't the toolkit's. `cache` is a folder. The caller frees the result. */
char *toolkit_version(const char *program, const char *cache);

/* Builds take the toolkit to lie around the nvcc that they were given, so its parts are linked around the shim. */
#pragma once

/* Both are paths that end in bin/nvcc. A part that can't be linked is left out. */
void toolkit_links_make(const char *shim, const char *nvcc);

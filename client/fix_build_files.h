/* What the checkout's build files say of configurations that the user's command doesn't build. */
#pragma once

#include "fix_checkout.h"

/* Appends the names, without folder or suffix, of the sources that they single out, as for options of their own. */
void fix_build_files_list_singled_out(const struct fix_checkout *checkout, struct strings *stems);
/* Fails if CMake may give CUDA and C++ different options in some configuration. */
int fix_build_files_check_languages(const struct fix_checkout *checkout, struct error *err);

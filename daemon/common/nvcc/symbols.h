/* The symbols by which a host object links. */
#pragma once

#include "base/text.h"

/*
 * Whether `object` defines all that others may need of `old`, and asks for nothing that `old` defined itself or
 * asked for in another version of a library's namespace. True when either isn't an ELF object.
 */
bool symbols_can_replace(const struct text *object, const struct text *old);

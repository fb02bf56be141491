/*
 * The keeper of the compiles and links that one program makes through the preloaded library, one at a time. Its
 * lifeline is the library's connection. See protocol/jit_wire.h.
 */
#pragma once

int jit_keeper_main(void);

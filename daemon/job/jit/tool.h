/*
 * `ptxwatchd --nvrtc=LIBRARY OPTION... --source=FILE` and `ptxwatchd --nvjitlink=LIBRARY OPTION... FILE...`: a
 * job of NVRTC or nvJitLink as a command. It takes the library's own options, and those of nvcc's that a recipe
 * adds.
 */
#pragma once

int tool_main(char *const *argv);
/* The suffix by which the command knows an input of this nvJitLinkInputType. */
const char *tool_suffix_for(int type, const char *bytes);

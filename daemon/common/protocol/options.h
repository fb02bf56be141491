/* Long options on a command line. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* A list of these ends with an empty one. */
struct option_spec {
    const char *name; /* without the dashes */
    enum { OPTION_FLAG, OPTION_VALUE, OPTION_VALUES /* it may be repeated */ } form;
};

/*
 * Reads `--name`, `--name VALUE` and `--name=VALUE` up to the first operand or "--", where it leaves `*words`.
 * Each goes into `options` as true, a string, or an array of strings if it repeats. -h is --help, and -o --output.
 */
int options_read(char ***words, const struct option_spec *specs, json_t *options, struct error *err);

/* Checking the parameters that several methods share. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Refuses a key that isn't among the space-separated `known`, or is of the wrong type: neither may go unnoticed. */
int params_check(const json_t *params, const char *known, struct error *err);
/* After params_check: "argv" and "cwd" are there, and they and "env" are usable. */
int params_check_command(const json_t *params, struct error *err);

/* The file that `capture` writes. Until it is whole it has a hidden name, beside its own. */
#pragma once

#include "device/chunks.h"
#include "recorder/census.h"

/* Borrows `path`. */
struct output {
    const char *path;
    char *hidden_path;
    struct chunk_writer writer;
};

/* Needs output_fini even when it fails. */
int output_open(struct output *output, const char *path, struct error *err);
/* Keeps only the data of these launches, and gives the file its name. `kernels` is what the program launched. */
int output_finish(struct output *output, json_t *launches, json_t *kernels, struct error *err);
/* Removes a file that wasn't finished. */
void output_fini(struct output *output);

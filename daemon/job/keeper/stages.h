/* What each tool of a job used, gathered from samples of its processes. */
#pragma once

#include "base/json.h"
#include "keeper/tree.h"

struct stage {
    char tool[16];
    char *arch; /* or NULL */
    double start_s, wall_s, cpu_s;
    int64_t peak_bytes;
    double process_cpu_s; /* of its newest process, at the last sample */
    bool running;
};

/* Empty when zeroed. Owns its stages. */
typedef VEC(struct stage) stage_list;

/* The last sample was at `from_s`, `elapsed_s` ago. */
void stages_observe(stage_list *stages, struct tree *tree, double from_s, double elapsed_s);
/* Replaces all stages by one, for a command that is a single tool and so was measured exactly. */
void stages_set_only(stage_list *stages, char *const *argv, double wall_s, double cpu_s, int64_t peak_bytes);
/* The running stage with the most memory, or else the most CPU; failing that the last one, or NULL. */
const struct stage *stages_heaviest(const stage_list *stages, bool by_memory);
json_t *stages_json(const stage_list *stages);
void stages_fini(stage_list *stages);

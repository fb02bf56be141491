#include "keeper/stages.h"

#include "base/files.h"
#include "base/path.h"
#include "base/units.h"
#include "nvcc/stage.h"

#include <stdio.h>
#include <string.h>

/* Past MOST_SEPARATE_STAGES, a process joins a finished stage of the same tool, so that a record stays small. */
enum { MOST_SEPARATE_STAGES = 64, MOST_STAGES = 256 };

static char *process_arch(pid_t pid)
{
    AUTO_FREE char *path = xformat("/proc/%d/cmdline", pid);
    AUTO_TEXT struct text line = {0};
    AUTO_STRINGS struct strings argv = {0};
    struct error err;

    files_read(path, MIB, &line, &err);
    for (size_t at = 0; at < line.length; at += strlen(line.data + at) + 1)
        strings_add(&argv, line.data + at);
    return stage_arch(argv.at);
}

static int open_stage(stage_list *stages, const struct process *process, double start_s)
{
    struct stage fresh = {.arch = process_arch(process->pid), .start_s = start_s};

    if (process->stage >= 0) /* It has gone on to another stage, and keeps its count of CPU time. */
        fresh.process_cpu_s = stages->at[process->stage].process_cpu_s;
    memcpy(fresh.tool, process->program, sizeof(fresh.tool));
    for (size_t i = MOST_SEPARATE_STAGES; i < stages->count; i++) {
        struct stage *stage = &stages->at[i];

        if (!stage->running && equals(stage->tool, fresh.tool) &&
            (stage->arch == fresh.arch || equals(stage->arch, fresh.arch))) {
            free(fresh.arch);
            stage->process_cpu_s = fresh.process_cpu_s;
            return (int)i;
        }
    }
    if (stages->count == MOST_STAGES) {
        free(fresh.arch);
        return -1;
    }
    VEC_PUSH(stages, fresh);
    return (int)stages->count - 1;
}

void stages_observe(stage_list *stages, struct tree *tree, double from_s, double elapsed_s)
{
    VEC_EACH (process, &tree->processes) {
        if (process->forked || stage_is_driver(process->program) || !process->resident_bytes)
            continue;
        if (process->stage < 0 || !equals(stages->at[process->stage].tool, process->program))
            process->stage = open_stage(stages, process, from_s);
        if (process->stage < 0)
            continue;
        struct stage *stage = &stages->at[process->stage];
        if (!stage->arch && stage->wall_s > 0 && stage->wall_s < 0.05)
            stage->arch = process_arch(process->pid); /* The first look may have come in the middle of exec. */
        stage->running = true;
        stage->wall_s += elapsed_s;
        stage->cpu_s += process->cpu_s - stage->process_cpu_s;
        stage->process_cpu_s = process->cpu_s;
        if (process->resident_bytes > stage->peak_bytes)
            stage->peak_bytes = process->resident_bytes;
    }
    VEC_EACH (stage, stages)
        stage->running = false;
    VEC_EACH (process, &tree->processes)
        if (process->stage >= 0)
            stages->at[process->stage].running = true;
}

void stages_set_only(stage_list *stages, char *const *argv, double wall_s, double cpu_s, int64_t peak_bytes)
{
    struct stage only = {.arch = stage_arch(argv), .wall_s = wall_s, .cpu_s = cpu_s, .peak_bytes = peak_bytes};

    snprintf(only.tool, sizeof(only.tool), "%s", path_base(argv[0]));
    stages_fini(stages);
    VEC_PUSH(stages, only);
}

const struct stage *stages_heaviest(const stage_list *stages, bool by_memory)
{
    const struct stage *heaviest = NULL;

    VEC_EACH (stage, stages)
        if (stage->running &&
            (!heaviest || (by_memory ? stage->peak_bytes > heaviest->peak_bytes : stage->cpu_s > heaviest->cpu_s)))
            heaviest = stage;
    return heaviest || !stages->count ? heaviest : &stages->at[stages->count - 1];
}

json_t *stages_json(const stage_list *stages)
{
    json_t *array = json_array();

    VEC_EACH (stage, stages)
        json_array_append_new(
            array, json_pack("{s:o,s:o,s:o,s:o,s:o,s:I}", "tool", json_of_string(stage->tool), "arch",
                             json_of_string(stage->arch), "start_s", json_of_seconds(stage->start_s), "wall_s",
                             json_of_seconds(stage->wall_s), "cpu_s", json_of_seconds(stage->cpu_s), "peak_bytes",
                             (json_int_t)stage->peak_bytes));
    return array;
}

void stages_fini(stage_list *stages)
{
    VEC_EACH (stage, stages)
        free(stage->arch);
    free(stages->at);
    *stages = (stage_list){0};
}

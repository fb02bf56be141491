/* A job that runs on a Slurm node, under a keeper there. Its output arrives when it ends. */
#pragma once

#include "keeper/attempt.h"
#include "protocol/settings.h"

/* Completes the job's record. When Slurm can't run the job, says why and returns false. */
bool away_run(struct keeper *keeper, const struct slurm_settings *slurm, char *const *argv);

/* The executor whose keepers run in one Slurm allocation, which it replaces when Slurm takes it away. */
#pragma once

#include "executor/executor.h"

struct executor *slurm_open(const struct executor_plan *plan);

/* The executor whose keepers are children of this process. */
#pragma once

#include "executor/executor.h"

struct executor *local_open(int slots);

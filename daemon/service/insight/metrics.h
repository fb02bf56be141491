/* The history in Prometheus's text format. */
#pragma once

#include "store/store.h"

/* Gives the "text". */
store_task metrics_text;

/* One HTML page about the history, with no script and nothing to fetch. */
#pragma once

#include "store/store.h"

/* Takes a "build", by default what ran last. Gives the "html". */
store_task report_html;

/* Which findings are causes and which are advice, and the order of each. */
#pragma once

#include "search/finding.h"

/* Moves the findings, which are in the strategies' order, to the two lists, and drops what is neither. */
void shortlist_divide(finding_list *findings, finding_list *causes, finding_list *advice);
/* Of equals, the earlier stays first. */
void shortlist_sort(finding_list *findings);

/* The report's parts that give the totals of projects. The rows are those of projects_rank. */
#pragma once

#include "insight/html.h"

/* The page's heading. `project` may be NULL. */
void report_project(struct text *page, const json_t *project);
/* The first row's project on its other hosts. The page names no other project. */
void report_other_hosts(struct text *page, const json_t *projects);

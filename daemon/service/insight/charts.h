/* The report's drawings, as inline SVG that needs no script. */
#pragma once

#include "insight/html.h"
#include "insight/timeline.h"

void charts_timeline(struct text *page, const struct timeline *timeline);
/* One figure of each of the points, which are rows of summaries_trend. */
void charts_trend(struct text *page, const json_t *points, const char *key, enum quantity quantity);
/* Of an answer of `tune`: compile time against kernel time, or with no GPU against registers. */
void charts_pareto(struct text *page, const json_t *answer);

/* A point's commit, or else its job. */
struct figure charts_point_name(const json_t *point);

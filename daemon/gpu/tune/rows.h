/* Judging the rows of `tune`, which are JSON objects. */
#pragma once

#include "base/json.h"

/* Whether the row compiled and, if it ran, gave the reference's outputs. */
bool rows_is_usable(const json_t *row);
/* Of a row that ran: its kernel's time, or with a captured launch the ratio for all its kernels. */
double rows_kernel_time(const json_t *row);
/* Sets "pareto" in each row: no other is as good in compile time and in the kernel, and better in one. */
void rows_mark_pareto(json_t *rows);
/* The index of the row to recommend, or -1. */
int rows_recommend(const json_t *rows);

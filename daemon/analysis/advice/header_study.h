/* The tasks that look at one compile's headers. The data of each is a struct header_cut; shares are of the compile.
 */
#pragma once

#include "advice/header_cut.h"
#include "advice/tasks.h"

/*
 * What this compile could do without: a "plain" proposal, and a "lean" one that also leaves out declarations. Each
 * has its "share" and its "ranges": places, of which an #include has its "spelling" and "share", and those outside
 * the source are "shared".
 */
task_function header_study_propose;
/* Under the cut: the "share" that it would save, and the "edits" that give the headers what they need themselves.
 */
task_function header_study_foresee;
/* Compiles under the cut, and gives the source's "edits" that it took, their "share", and the last "attempt". */
task_function header_study_settle;

/* Putting a search's fixes before the judge. */
#pragma once

#include "search/trial.h"

/* Starts the compile of the unchanged sources that the judge will need, beside the search's other probes. */
void proving_prepare(struct trial *trial, enum form form);
/* Judges each fix that hasn't been. Returns whether one that was taken for the same program turned out not to be.
 */
bool proving_judge_fixes(struct search *search);

/* The ways in which maintainers cure too many instantiations. Each kind is a file here. */
#pragma once

#include "search/forks.h"
#include "search/trial.h"

/* Tries the kinds that take one compile each, and adds those that help to the finding. */
void remedies_try(struct trial *trial, const struct family *family, struct finding *finding);

/* Tries a split for the search's dispatch, and has it judged. This waits, so it comes after the strategies. */
void remedies_try_split(struct search *search);

/* Best first. */
void remedies_sort(struct finding *finding);

/* The rest is for the kinds. */

typedef void remedy_proposer(struct trial *trial, const struct family *family, struct finding *finding);
remedy_proposer remedy_project_switches, remedy_runtime_parameters, remedy_new_switch;

/* The share of the compile's cost that these kernels carry, by the profile. */
double remedy_share(const struct search *search, const part_list *kernels);

/* Takes the change, whose compile has ended well. The remedy lasts until the next is added. */
struct remedy *remedy_add(struct finding *finding, enum remedy_kind kind, struct change change, struct probe *probe,
                          double expected_saving);

/* Enters the comparable names of the compile's kernels. */
void remedy_name_kernels(const struct measurement *compile, struct table *names);
bool remedy_is_named(const struct table *names, const struct part *kernel);

/*
 * Whether each kernel that the workload ran has the same bytes in `after` as without the change's flags. Without a
 * workload it is true.
 */
bool remedy_keeps_used(struct trial *trial, const struct change *change, const struct measurement *after);

/* Says in the remedy what must be checked of a switch: for a workload, that the list stands for all its uses. */
void remedy_ask_about_switch(const struct search *search, struct remedy *remedy, const char *failure);

/* An ordinary Makefile, read. Only make can tell what its variables and rules come to, so it is asked. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* A variable, and where the first rule or recipe that uses it begins. */
struct make_variable {
    char *name;
    size_t offset;
    struct strings words; /* of its value */
};

/* Owns everything but the command. */
struct makefile {
    char *const *build; /* the user's command, whose variables make is given */
    char *folder, *path;
    struct text text;
    VEC(struct make_variable) variables;
};

/* Empty when zeroed. Owns both. */
struct make_rule {
    struct strings prerequisites;
    struct text recipe; /* its lines, each with its tab */
};

/* `folder` is where make runs. Needs makefile_fini even when it fails. */
int makefile_read(struct makefile *makefile, const char *path, const char *folder, char *const *build,
                  struct error *err);
void makefile_fini(struct makefile *makefile);
#define AUTO_MAKEFILE __attribute__((cleanup(makefile_fini)))
/* Appends what make would go by for each of the targets, one after another. */
void makefile_read_rules(const struct makefile *makefile, char *const *targets, struct make_rule *rule);
void makefile_rule_fini(struct make_rule *rule);
#define AUTO_MAKE_RULE __attribute__((cleanup(makefile_rule_fini)))

/* These need only text. The first lists the variables without their values, and the second reads make's listing. */
void makefile_list_variables(struct makefile *makefile);
void makefile_parse_rule(const char *listing, const char *target, struct make_rule *rule);
/*
 * Puts `unit` in the place of the objects in each assignment, list of prerequisites and recipe that spells them all
 * out. Returns whether one of the first two did.
 */
bool makefile_swap(struct text *text, const struct strings *objects, const char *unit);

/* Appends the stem of each source or object that it gives variables of its own, or picks out of a list. */
void makefile_singled_out(const char *text, struct strings *stems);

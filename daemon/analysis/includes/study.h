/* What is known of one compile's headers: what each costs, what the code uses of them, and what compiles have
 * shown. */
#pragma once

#include "includes/uses.h"
#include "profile/profile.h"

typedef VEC(const struct unit_include *) include_list;

/* What failed compiles have shown. Owns its lists. */
struct lessons {
    need_list missed;       /* names that the compiler asked for */
    need_list missed_early; /* the same, though a later #include has them */
    node_list failing;      /* unused declarations that don't compile without the headers */
    include_list kept;      /* lines that must stay, for no reason that is known */
};

/* Owns its arrays, which go by the unit's files. */
struct study {
    const struct unit *unit;
    const struct source *main_source;
    struct uses uses;
    double *share;     /* of the whole cost */
    bool *is_portable; /* no #if of the user's decides whether it is included */
    struct lessons lessons;
    double ends_at; /* on the steady clock; planning stops there, with what it has */
};

/* A row's share of the cost that is asked about. */
typedef double row_weigher(const void *context, const struct row *row);

void study_init(struct study *study, const struct subject *subject, const struct unit *unit,
                const struct profile *profile, row_weigher *weigh, const void *context);
void study_fini(struct study *study);
bool study_is_out_of_time(const struct study *study);
/* A flag for each file, all false. The caller frees it. */
bool *study_new_marks(const struct study *study);
/* The share of a header and all that it includes, but for the files that `known` marks, unless that is NULL. */
double study_share_of(const struct study *study, int file, const bool *known);
/* The public header that meets the need and that every configuration has, or NO_FILE. */
int study_header_for(const struct study *study, const struct need *need);
/* How a user may include the file, or NULL when it is private to its library. */
const char *study_spelling(const struct study *study, int file);
/* Whether an #if of the user's decides if the line is compiled. */
bool study_is_conditional(const struct unit *unit, const struct unit_include *line);
/* Whether the line may go: it is in a file of the user's that every configuration reads. Under an #if, only a
 * library's line may, and only headers that every configuration has take its place. */
bool study_may_edit(const struct study *study, const struct unit_include *line);
bool includes_hold(const include_list *lines, const struct unit_include *line);

/* An ordinary error needs no search: the compiler says where it is. */
#include "base/path.h"
#include "search/strategies.h"
#include "source/program.h"

static char *explain(const struct program *program, const struct site *site)
{
    (void)program, (void)site;
    return xstrdup("The compiler's message names this line.");
}

static const struct kind kind_message = {.name = "diagnostic", .explain = explain};

bool by_message(struct search *search)
{
    const struct failure *failure = &search->symptom.failure;
    AUTO_FREE char *path = failure->file ? path_resolve(search->subject.command.cwd, failure->file) : NULL;
    const struct source *source = path ? program_find(&search->subject.program, path) : NULL;
    int token = source ? token_near(source, failure->line, 1) : NO_TOKEN;

    if (token == NO_TOKEN || !token_at(source, token)->owner)
        return false;
    struct site site = site_on(&kind_message, token_at(source, token)->owner, token, token);
    search_add_finding(search, &site, 1, NULL);
    return true;
}

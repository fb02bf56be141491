#include "keeper/context.h"

#include "base/checkout.h"
#include "nvcc/snapshot.h"
#include "nvcc/toolkit.h"

#include <string.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 64, MOST_GIT_S = 3 };

#define BUILD_TOOLS "make gmake ninja ninja-build samu scons xargs"
#define SHELLS_AND_LAUNCHERS "sh dash bash env time timeout nice cmake ccache sccache ptxwatch"

/* The build is the outermost tool that leads here through nothing but other tools and shells. */
pid_t context_read_ancestors(struct job_record *record)
{
    bool in_build = !record->build.key;
    struct process_status status;
    pid_t pid = getppid();

    for (int depth = 0; depth < MOST_ANCESTORS && pid > 0 && process_read_status(pid, &status); depth++) {
        if (equals(status.name, "ptxwatchd"))
            return pid;
        if (in_build && among(status.name, BUILD_TOOLS)) {
            AUTO_FREE char *key = xformat("%s-%d-%llu", status.name, pid, status.start_ticks);

            job_record_set(&record->build.key, key);
            job_record_set(&record->build.name, status.name);
        }
        in_build &= among(status.name, BUILD_TOOLS " " SHELLS_AND_LAUNCHERS);
        pid = status.parent;
    }
    return 0;
}

void context_ask_git(struct context *context, const char *path)
{
    struct checkout checkout;

    checkout_find(&checkout, path);
    if (checkout.root)
        context->git = capture_start((char *[]){"git", "-C", checkout.root, "--no-optional-locks", "-c",
                                                "core.fsmonitor=false", "status", "--porcelain=v2", "--branch",
                                                "--no-ahead-behind", "--untracked-files=no", "--no-renames", NULL},
                                     MOST_GIT_S);
    checkout_fini(&checkout);
}

static void *save_snapshot(void *data)
{
    struct context *context = data;
    struct snapshot snapshot;
    struct error err;

    if (home_prepare_state(context->home, &err) < 0)
        return NULL;
    snapshot_take_beside(&snapshot, context->command, context->given);
    if (!snapshot.files.count || snapshot_save(&snapshot, context->home->snapshots, &context->snapshot, &err) < 0)
        context->snapshot.hex[0] = '\0';
    context->toolkit = toolkit_version(snapshot.compiler, context->home->cache);
    snapshot_fini(&snapshot);
    return NULL;
}

void context_take_snapshot(struct context *context)
{
    context->threaded = pthread_create(&context->thread, NULL, save_snapshot, context) == 0;
}

static void add_commit(struct job_record *record, const char *status)
{
    static const char label[] = "# branch.oid ";
    const char *commit = strstr(status, label);
    size_t length = commit ? strspn(commit + strlen(label), "0123456789abcdef") : 0;

    if (length < 40)
        return;
    free(record->git_commit);
    record->git_commit = xstrndup(commit + strlen(label), length);
    record->is_git_dirty = job_fact_of(strstr(commit, "\n1 ") || strstr(commit, "\nu "));
}

void context_finish(struct context *context, const char *seen_compiler, struct job_record *record)
{
    AUTO_TEXT struct text status = {0};

    if (context->threaded)
        pthread_join(context->thread, NULL);
    if (context->snapshot.hex[0])
        job_record_set(&record->snapshot, context->snapshot.hex);
    if (context->threaded && !context->toolkit) /* The command named a wrapper. */
        context->toolkit = toolkit_version(seen_compiler, context->home->cache);
    if (context->toolkit)
        job_record_set(&record->toolkit, context->toolkit);
    capture_finish(&context->git, &status);
    add_commit(record, text_string(&status));
    free(context->toolkit);
    *context = (struct context){0};
}

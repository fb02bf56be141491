#include "ask.h"
#include "base/clock.h"
#include "base/units.h"
#include "fix_edit.h"
#include "fix_summary.h"
#include "protocol/change_text.h"
#include "render.h"

#include <errno.h>
#include <signal.h>

/* The kinds of advice whose changes can be the same program. */
#define KINDS "include merge host_only repeated_kernel"
#define USUAL_BUDGET_S 3600.0
#define LEAST_SHARE 0.03 /* of the first build's CPU time; less isn't worth a commit */

/* Owns everything but the command and the test. */
struct fixing {
    char *const *command;
    const char *test;
    double ends_at, least_s;
    double spent_cpu_s; /* on trials, and on the builds after the first */
    struct fix_checkout checkout;
    struct fix_build build; /* of the branch's last commit */
    struct strings kinds;   /* that may still give a change */
    struct strings refused; /* kinds that the build or the test refused */
    bool is_stale;          /* the objects on disk are of a change that was backed out */
    json_t *commits, *left, *notes;
};

static void leave(struct fixing *fixing, const json_t *advice, const char *reason)
{
    json_t *left = json_pack("{s:o,s:O?,s:O}", "reason", json_of_string(reason), "change",
                             change_text_choose(advice), "saves_cpu_s", json_object_get(advice, "alone_cpu_s"));
    size_t kept = 0;

    /* The same advice may have been left for an earlier commit. */
    while (kept < json_array_size(fixing->left))
        if (equals(json_get_string(json_array_get(fixing->left, kept), "summary"),
                   json_get_string(advice, "summary")))
            json_array_remove(fixing->left, kept);
        else
            kept++;
    json_copy_keys(left, advice, "kind summary places");
    json_array_append_new(fixing->left, left);
}

static int try_change(struct fixing *fixing, const json_t *advice, struct fix_build *after, struct error *err)
{
    const json_t *change = json_object_get(advice, "fix");

    if (fix_edit_make(&fixing->checkout, change, &fixing->build, fixing->command, err) < 0)
        return err->code;
    terminal_complain("building%s with the change: %s", fixing->test ? " and testing" : "",
                      render_text(advice, "summary"));
    fix_build_remove_objects(&fixing->build);
    fixing->is_stale = true;
    if (fix_build_run(after, fixing->command, fixing->test, err) < 0)
        return err->code;
    return fix_edit_check(change, &fixing->build, after, err);
}

static int commit(struct fixing *fixing, const json_t *advice, const struct fix_build *after, struct error *err)
{
    json_auto_t *old = fix_build_figures(&fixing->build), *new = fix_build_figures(after);
    AUTO_FREE char *message = fix_summary_message(advice, old, new, fixing->test);
    AUTO_FREE char *hash = fix_checkout_commit(&fixing->checkout, message, err);

    if (!hash)
        return err->code;
    json_t *entry =
        json_pack("{s:s,s:O,s:O}", "commit", hash, "saves_cpu_s", json_object_get(advice, "alone_cpu_s"), "proof",
                  json_object_get(json_object_get(advice, "fix"), "proof"));
    json_copy_keys(entry, advice, "kind summary");
    json_array_append_new(fixing->commits, entry);
    terminal_complain("committed; the build now takes %s of CPU time", render_duration(new, "cpu_s").text);
    return 0;
}

/* Returns whether the change is now a commit. */
static bool take(struct fixing *fixing, const json_t *advice)
{
    struct fix_build after = {0};
    struct error err;
    bool is_taken = try_change(fixing, advice, &after, &err) == 0 && commit(fixing, advice, &after, &err) == 0;

    fixing->spent_cpu_s += json_get_number(after.summary, "cpu_s");
    if (is_taken) {
        fix_build_fini(&fixing->build);
        fixing->build = after;
        fixing->is_stale = false;
        return true;
    }
    fix_checkout_back_out(&fixing->checkout);
    fix_build_remove_objects(&after);
    fix_build_fini(&after);
    leave(fixing, advice, ask_was_interrupted() ? "the work was interrupted" : err.message);
    strings_add(&fixing->refused, json_get_string(advice, "kind"));
    terminal_complain("backed out: %s", render_text(advice, "summary"));
    return false;
}

/* Without those that were refused, and without `done`, which has just had its turn. */
static void choose_kinds(struct fixing *fixing, const char *done)
{
    AUTO_STRINGS struct strings all = {0};

    strings_add_split(&all, KINDS, ' ');
    strings_fini(&fixing->kinds);
    VEC_EACH (kind, &all)
        if (!equals(*kind, done) && !strings_contain(&fixing->refused, *kind))
            strings_add(&fixing->kinds, *kind);
}

static json_t *ask_for_change(const struct fixing *fixing, const struct invocation *invocation)
{
    struct invocation bare = {.options = invocation->options};
    json_t *params = json_pack("{s:O,s:o,s:f}", "build", json_object_get(fixing->build.summary, "id"), "kinds",
                               json_of_strings(fixing->kinds.at), "budget_s", fixing->ends_at - clock_steady_s());
    int status;

    add_subject(&bare, params);
    json_object_del(params, "job");
    terminal_complain("looking for a change, in build %s", render_count(fixing->build.summary, "id").text);
    ask_log_progress();
    return ask_daemon("next_change", params, &status);
}

/* Returns whether it is worth asking again. */
static bool take_first(struct fixing *fixing, const json_t *answer)
{
    JSON_EACH (note, json_object_get(answer, "notes")) {
        bool is_new = true;

        JSON_EACH (known, fixing->notes)
            is_new &= !json_equal(known, note);
        if (is_new)
            json_array_append(fixing->notes, note);
    }
    JSON_EACH (advice, json_object_get(answer, "advice")) {
        const json_t *suggestion = json_get_present(advice, "suggestion");

        if (json_get_number(advice, "alone_cpu_s") < fixing->least_s || ask_was_interrupted())
            continue;
        if (!json_get_bool(json_object_get(advice, "fix"), "same_code")) {
            AUTO_FREE char *reason =
                xformat("it is for a person to make. %s",
                        render_text(suggestion ? suggestion : advice, suggestion ? "check_first" : "explanation"));

            leave(fixing, advice, reason);
            continue;
        }
        choose_kinds(fixing, take(fixing, advice) ? json_get_string(advice, "kind") : NULL);
        return true;
    }
    return false;
}

/* The judge replays the links with the objects on disk, and the user is left with a build that works. */
static bool rebuild(struct fixing *fixing)
{
    struct fix_build again = {0};
    struct error err;

    terminal_complain("building again without that change");
    fix_build_remove_objects(&fixing->build);
    fixing->is_stale = fix_build_run(&again, fixing->command, NULL, &err) < 0;
    fixing->spent_cpu_s += json_get_number(again.summary, "cpu_s");
    fix_build_fini(&again);
    if (fixing->is_stale)
        terminal_complain("%s", err.message);
    return !fixing->is_stale;
}

static void improve(struct fixing *fixing, const struct invocation *invocation)
{
    choose_kinds(fixing, NULL);
    for (bool goes_on = true; goes_on && fixing->kinds.count && !ask_was_interrupted();) {
        if (clock_steady_s() >= fixing->ends_at) {
            json_array_append_new(fixing->notes,
                                  json_string("The budget ended. Run `fix` again to go on from here."));
            return;
        }
        json_auto_t *answer = ask_for_change(fixing, invocation);
        fixing->spent_cpu_s += json_get_number(answer, "spent_cpu_s");
        goes_on = take_first(fixing, answer) && (!fixing->is_stale || ask_was_interrupted() || rebuild(fixing));
    }
}

static int fix(struct fixing *fixing, const struct invocation *invocation)
{
    struct error err;

    terminal_complain("building%s the project as it is", fixing->test ? " and testing" : "");
    if (fix_build_run(&fixing->build, fixing->command, fixing->test, &err) < 0) {
        terminal_complain("nothing was changed, because %s", err.message);
        return err.code == -ECHILD ? EXIT_FAILED : EXIT_USAGE;
    }
    if (fix_checkout_begin_branch(&fixing->checkout, &err) < 0)
        return refuse(&err);
    AUTO_FREE char *start = fix_checkout_quote_start(&fixing->checkout);
    json_auto_t *before = fix_build_figures(&fixing->build);
    /* A change is in the index from the moment that it is made, so the stash takes its new files along. */
    terminal_complain("working on the new branch %s; to return at any time: git stash -q && git checkout %s",
                      fixing->checkout.branch, start);
    fixing->least_s = LEAST_SHARE * json_get_number(before, "cpu_s");
    ask_catch_interrupt();
    improve(fixing, invocation);
    json_auto_t *result = json_pack("{s:o,s:O,s:o,s:O,s:O,s:O}", "branch", json_of_string(fixing->checkout.branch),
                                    "before", before, "after", fix_build_figures(&fixing->build), "commits",
                                    fixing->commits, "left", fixing->left, "notes", fixing->notes);
    json_object_set_new(result, "spent_cpu_s", json_of_seconds(fixing->spent_cpu_s));
    (invocation->json ? print_json : fix_summary_print)(result);
    fflush(stdout);
    terminal_complain("%s is checked out; to return: git checkout %s", fixing->checkout.branch, start);
    return ask_was_interrupted() ? 128 + SIGINT : 0;
}

static int run(const struct invocation *invocation)
{
    AUTO_FREE char *test = json_get_bytes(invocation->options, "test"),
                   *branch = json_get_bytes(invocation->options, "branch");
    json_auto_t *limits = json_pack("{s:f}", "budget_s", USUAL_BUDGET_S), *commits = json_array(),
                *left = json_array(), *notes = json_array();
    struct fixing fixing = {invocation->command, test, .commits = commits, .left = left, .notes = notes};
    struct error err;

    if (!invocation->command || !invocation->command[0])
        return misuse("fix", "name the build's command, as in `ptxwatch fix -- make -j`");
    if (add_duration(invocation, "budget", limits, "budget_s", &err) < 0)
        return refuse(&err);
    fixing.ends_at = clock_steady_s() + json_get_number(limits, "budget_s");
    int status = fix_checkout_init(&fixing.checkout, branch, &err) < 0 ? refuse(&err) : fix(&fixing, invocation);
    fix_checkout_fini(&fixing.checkout);
    fix_build_fini(&fixing.build);
    strings_fini(&fixing.kinds);
    strings_fini(&fixing.refused);
    return status;
}

const struct cli_command cmd_fix = {
    .name = "fix",
    .synopsis = "[--test CMD] [--branch NAME] [--budget DUR] -- BUILD ARG...",
    .summary = "make a build cheaper, in commits that are proven to be the same program",
    .help = "  --test CMD       a shell command that must pass after each change\n"
            "  --branch NAME    of the new branch (default: ptxwatch/fix)\n"
            "  --budget DUR     look for no further change after this long (default: 1h)\n",
    .options =
        (const struct option_spec[]){
            {"test", OPTION_VALUE}, {"branch", OPTION_VALUE}, {"budget", OPTION_VALUE}, {0}},
    .takes_command = COMMAND_ALWAYS,
    .run = run,
};

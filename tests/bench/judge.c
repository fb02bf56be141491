/*
 * Puts changes before the judge that no proposer would make. It reads one on each line of its input, and prints
 * each with its proof. They are about the newest build in PTXWATCH_HOME, and every key is optional:
 *
 *     {"edits": [{"file": "/p/a.cu", "offset": 0, "length": 18, "text": ""}], "merge": ["/p/a.cu", "/p/b.cu"],
 *      "flags": ["-x", "c++"], "sources": ["/p/a.cu"], "moves_code": false, "is_hint": false}
 */
#include "change/judge.h"
#include "advice/merge_units.h"
#include "base/path.h"
#include "base/terminal.h"
#include "errand/errand_search.h"
#include "store/builds.h"

#include <errno.h>
#include <unistd.h>

static int find_compiles(const struct catalog *catalog, const json_t *sources, compile_list *found,
                         struct error *err)
{
    JSON_EACH (source, sources) {
        size_t known = found->count;

        VEC_EACH (compile, catalog_readers(catalog, json_string_value(source)))
            if (equals((*compile)->job.source, json_string_value(source)))
                VEC_PUSH(found, *compile);
        if (found->count == known)
            return error_set(err, -ENOENT, "the build doesn't compile %s", json_string_value(source));
    }
    return 0;
}

static int read_change(struct catalog *catalog, const json_t *json, struct change *change, struct error *err)
{
    AUTO_COMPILES compile_list members = {0};
    AUTO_EDITS edit_list edits = {0};

    change->claim = json_get_bool(json, "is_hint") ? LEVEL_HINT : LEVEL_SAME_PROGRAM;
    json_to_strings(json_object_get(json, "flags"), &change->flags);
    JSON_EACH (edit, json_object_get(json, "edits")) {
        const struct source *source = catalog_source(catalog, json_get_string(edit, "file"));

        if (!source)
            return error_set(err, -ENOENT, "the build doesn't read %s", json_get_string(edit, "file"));
        edits_add(&edits, source, (uint32_t)json_get_integer(edit, "offset"),
                  (uint32_t)json_get_integer(edit, "length"), json_get_bytes(edit, "text"));
    }
    change_add_edits(change, &edits);
    if (find_compiles(catalog, json_object_get(json, "sources"), &change->flagged, err) < 0 ||
        find_compiles(catalog, json_object_get(json, "merge"), &members, err) < 0)
        return err->code;
    if (members.count)
        VEC_PUSH(&change->unities, merge_units_write(catalog, &members));
    change->moves_code = json_get_bool(json, "moves_code");
    return 0;
}

static int judge_input(struct catalog *catalog, struct error *err)
{
    for (json_t *next; (next = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
        AUTO_CHANGE struct change change = {0};
        json_auto_t *asked = next;

        if (read_change(catalog, asked, &change, err) < 0)
            return err->code;
        judge_change(catalog, &change, NULL);
        json_auto_t *judged = change_json(&change, catalog->build->cwd);
        json_dumpf(judged, stdout, JSON_COMPACT);
        puts("");
        fflush(stdout);
    }
    return 0;
}

static void ignore_progress(const char *text)
{
    (void)text;
}

static json_t *answer(const struct question *asked, struct error *err)
{
    json_auto_t *found = errand_search_read(builds_read, json_pack("{s:s}", "build", "last"), err);
    struct question question = *asked;
    struct catalog catalog;
    struct prober prober = {0};
    struct build build;
    json_t *done = NULL;

    question.cancel_fd = -1;
    question.progress = ignore_progress;
    build_read(&build, found);
    if (found && prober_init(&prober, &question, err) == 0) {
        catalog_init(&catalog, &prober, &build, NULL);
        done = judge_input(&catalog, err) == 0 ? json_true() : NULL;
        catalog_fini(&catalog);
    }
    prober_fini(&prober);
    build_fini(&build);
    return done;
}

int main(void)
{
    struct error err;
    struct home home;

    home_init(&home);
    json_auto_t *task = json_pack("{s:o,s:o,s:i,s:{s:s,s:i}}", "home", home_json(&home), "folder",
                                  json_sprintf("%s/ptxwatch-judge-%d", path_temp_folder(), (int)getpid()), "slots",
                                  2, "params", "build", "last", "budget_s", 36000);
    home_fini(&home);
    if (errand_search_ask(task, answer, &err))
        return 0;
    terminal_complain("%s", err.message);
    return 1;
}

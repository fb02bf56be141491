#include "search/trigger.h"

#include "base/units.h"
#include "search/bisect.h"
#include "search/origin.h"
#include "source/hunks.h"

static void undo_hunk(const struct program *program, const struct site *site, edit_list *edits)
{
    (void)program;
    edits_add(edits, site->change->source, site->change->offset, site->change->length, xstrdup(site->change->text));
}

static const struct kind kind_hunk = {.name = "edit", .edit = undo_hunk};

static bool is_cheap(const struct search *search, const json_t *job)
{
    enum metric metric = search->symptom.metric;

    if (metric == METRIC_ERROR)
        return !json_get_present(job, "olimit") && !search->symptom.has_pattern;
    double before = symptom_figure(metric, search->baseline, NULL);
    return symptom_figure(metric, job, NULL) <= search->empty + 0.5 * (before - search->empty) &&
           json_array_size(json_object_get(job, "stages")) > 0;
}

/* Bisects the edits between the two snapshots, and appends the places of those that matter. */
static void blame_edits(struct search *search, const json_t *job, const struct snapshot *old, json_t *places)
{
    AUTO_FREE char *old_source = json_get_bytes(job, "source");
    hunk_list hunks = {0};
    site_list sites = {0};

    VEC_EACH (source, &search->subject.program.sources) {
        const struct snapshot_file *file =
            snapshot_find_twin(old, old_source, search->subject.command.sources.at[0], (*source)->path);

        if (file)
            hunks_compare(&file->content, *source, &hunks);
    }
    VEC_EACH (hunk, &hunks)
        VEC_PUSH(&sites,
                 (struct site){.kind = &kind_hunk, .change = &hunk->undo, .detail = (int)(hunk - hunks.at)});
    struct probe *cure = sites.count ? search_try(search, sites.at, sites.count, search_works(search)) : NULL;
    if (cure && search_is_cured(search, cure, search_works(search)) && bisect_minimise(search, &sites, &cure)) {
        VEC_EACH (site, &sites) {
            const struct hunk *hunk = &hunks.at[site->detail];

            json_array_append_new(
                places, origin_place_of_lines(search, hunk->undo.source, hunk->first_line, hunk->last_line, 1));
        }
    }
    free(sites.at);
    hunks_fini(&hunks);
}

/* The options that change the code, each with its value. */
static void list_flags(const struct command *command, struct strings *flags)
{
    VEC_EACH (argument, &command->arguments) {
        const char *word = command->words.at[argument->first];

        if (argument->role == ROLE_OTHER || argument->role == ROLE_DEFINE || argument->role == ROLE_ARCH)
            strings_add_owned(flags,
                              argument->count == 1 ? xstrdup(word) : xformat("%s %s", word, argument->value));
    }
}

static void add_missing(const struct strings *flags, const struct strings *others, const char *verb,
                        json_t *changed, struct text *said)
{
    VEC_EACH (flag, flags) {
        if (strings_contain(others, *flag))
            continue;
        json_array_append_new(changed, json_of_string(*flag));
        text_printf(said, "%s%s was %s", said->length ? ", " : "", *flag, verb);
    }
}

static void blame_flags(const struct search *search, const struct snapshot *old, json_t *changed, struct text *said)
{
    AUTO_STRINGS struct strings before = {0}, now = {0};
    struct command command;

    command_parse(&command, old->words.at, search->subject.command.cwd);
    list_flags(&command, &before);
    list_flags(&search->subject.command, &now);
    add_missing(&now, &before, "added", changed, said);
    add_missing(&before, &now, "removed", changed, said);
    command_fini(&command);
}

static json_t *compare_with(struct search *search, const json_t *job, const struct snapshot *old)
{
    const struct snapshot *now = &search->subject.snapshot;
    json_auto_t *places = json_array(), *flags = json_array();
    AUTO_TEXT struct text said = {0};
    const char *kind = "edit", *old_toolkit = json_get_string(job, "toolkit"), *toolkit = search->subject.toolkit;

    blame_edits(search, job, old, places);
    if (json_array_size(places)) {
        text_printf(&said, "undoing %s makes it so again",
                    json_array_size(places) == 1 ? "this edit" : "these edits");
    } else {
        blame_flags(search, old, flags, &said);
        kind = said.length ? "flags" : "toolkit";
        if (old_toolkit && toolkit && !equals(old_toolkit, toolkit))
            text_printf(&said, "%sthe toolkit changed from %s to %s", said.length ? ", and " : "", old_toolkit,
                        toolkit);
        else if (old->compiler && now->compiler && !equals(old->compiler, now->compiler))
            text_printf(&said, "%sthe compiler changed from %s to %s", said.length ? ", and " : "", old->compiler,
                        now->compiler);
        else if (old->compiler && now->compiler && !equals(old->compiler_stamp, now->compiler_stamp))
            text_printf(&said, "%s%s was replaced by another version", said.length ? ", and " : "", now->compiler);
    }
    if (!said.length || search->subject.prober.halted)
        return json_null();
    AUTO_FREE char *explanation = xformat(
        "Job %lld compiled this file %s (%s of CPU, %s); %s%s.", (long long)json_get_integer(job, "id"),
        search->symptom.metric == METRIC_ERROR ? "cleanly" : "cheaply",
        units_duration(json_get_number(job, "cpu_s")).text, units_size(json_get_integer(job, "peak_bytes")).text,
        json_array_size(places) ? "" : "since then ", said.data);
    return json_pack("{s:O,s:s,s:O,s:O,s:o}", "job_id", json_object_get(job, "id"), "kind", kind, "places", places,
                     "flags", flags, "explanation", json_of_string(explanation));
}

json_t *trigger_find(struct search *search)
{
    const struct subject *subject = &search->subject;
    const struct question *question = subject->question;
    json_auto_t *jobs =
        subject->main_source && !subject->is_relinked
            ? question->earlier_jobs(subject->main_source->path, json_get_integer(question->job, "id"))
            : NULL;
    struct snapshot old;
    struct error err;
    size_t index;
    json_t *job;

    search->subject.prober.activity = "comparing with the last cheap build";
    json_array_foreach (jobs, index, job) {
        if (!is_cheap(search, job))
            continue;
        json_t *trigger =
            snapshot_load(&old, question->home->snapshots, json_get_string(job, "snapshot"), &err) == 0
                ? compare_with(search, job, &old)
                : json_null();
        snapshot_fini(&old);
        return trigger;
    }
    return json_null();
}

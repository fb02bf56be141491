#include "findings.h"

#include "base/checkout.h"
#include "base/path.h"
#include "protocol/rpc.h"
#include "render.h"

#include <ctype.h>
#include <string.h>

enum { MOST_MARKDOWN_ROWS = 100, MOST_NAME_BYTES = 300 };

static char *verdict(const json_t *answer)
{
    long long count = (long long)json_array_size(json_object_get(answer, "regressions")),
              compiles = json_get_integer(answer, "compiles");
    long long added = json_get_integer(answer, "added"),
              unchecked = (long long)json_array_size(json_object_get(answer, "unchecked"));
    struct text line = {0};

    text_printf(&line, count ? "%lld regression" : "No regression", count);
    text_printf(&line, "%s in %lld compile%s", plural(count), compiles, plural(compiles));
    text_printf(&line, added ? ", %lld of them new" : "", added);
    text_printf(&line, unchecked ? "; %lld of the baseline's weren't compiled here." : ".", unchecked);
    return text_take(&line);
}

static char *describe(const json_t *finding)
{
    if (!json_get_string(finding, "kernel"))
        return xstrdup(render_text(finding, "message"));
    return xformat("%s [%s]: %s", render_name(finding, "kernel"), render_text(finding, "arch"),
                   render_text(finding, "message"));
}

void findings_print(const json_t *answer)
{
    const json_t *findings = json_object_get(answer, "regressions");
    AUTO_FREE char *last_line = verdict(answer);

    JSON_EACH (finding, findings) {
        AUTO_FREE char *file = json_get_bytes(finding, "file"), *description = describe(finding);

        terminal_print(stdout, "%s:%s: %s (job %s)\n", file, render_count(finding, "line").text, description,
                       render_count(finding, "job_id").text);
    }
    puts(last_line);
    if (json_array_size(findings))
        puts("To find a cause: ptxwatch why JOB. To accept them: ptxwatch baseline -o FILE.");
}

/* As a character reference, no sign can begin a link, a tag, a mention or the next cell. */
static void add_markdown_code(struct text *page, const char *text)
{
    size_t i = 0;

    text_puts(page, "<code>");
    for (; text[i] && (i < MOST_NAME_BYTES || (text[i] & 0xC0) == 0x80); i++) {
        unsigned char c = (unsigned char)text[i];

        if (c < ' ' || c == 0x7f)
            text_puts(page, " ");
        else
            text_printf(page, ispunct(c) && !strchr("./,-", c) ? "&#%d;" : "%c", c);
    }
    text_puts(page, text[i] ? "...</code>" : "</code>");
}

char *findings_markdown(const json_t *answer)
{
    const json_t *findings = json_object_get(answer, "regressions");
    AUTO_FREE char *heading = verdict(answer);
    struct text page = {0};

    text_printf(&page, "### CUDA compile costs\n\n%s\n", heading);
    if (json_array_size(findings))
        text_puts(&page, "\n| File | Kernel | What got worse |\n| --- | --- | --- |\n");
    JSON_EACH (finding, findings) {
        AUTO_FREE char *kernel = xformat("%s [%s]", render_name(finding, "kernel"), render_text(finding, "arch"));

        if (finding_index == MOST_MARKDOWN_ROWS) {
            text_printf(&page, "\nAnd %zu more.\n", json_array_size(findings) - MOST_MARKDOWN_ROWS);
            break;
        }
        text_puts(&page, "| ");
        add_markdown_code(&page, render_text(finding, "file"));
        text_puts(&page, " | ");
        if (json_get_string(finding, "kernel"))
            add_markdown_code(&page, kernel);
        text_puts(&page, " | ");
        text_add_replacing(&page, render_text(finding, "message"), "->", "→");
        text_puts(&page, " |\n");
    }
    return text_take(&page);
}

/* Code scanning looks files up from the root of the checkout. */
static json_t *uri_of(const json_t *finding)
{
    AUTO_FREE char *file = json_get_bytes(finding, "file"), *cwd = path_current();
    AUTO_FREE char *path = path_absolute(cwd, file);
    AUTO_TEXT struct text uri = {0};
    struct checkout checkout;

    checkout_find(&checkout, path);
    const char *name = checkout.root ? checkout_name(&checkout, path) : file;
    text_puts(&uri, name[0] == '/' ? "file://" : "");
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        text_printf(&uri, isalnum(*c) || strchr("/._-~", *c) ? "%c" : "%%%02X", *c);
    checkout_fini(&checkout);
    return json_string(uri.data);
}

/* SARIF keeps single braces for placeholders (2.1.0, section 3.11.5). */
static json_t *message_of(const json_t *finding)
{
    AUTO_FREE char *description = describe(finding);
    AUTO_TEXT struct text message = {0};

    for (const char *c = description; *c; c++) {
        text_add(&message, c, 1);
        if (*c == '{' || *c == '}')
            text_add(&message, c, 1);
    }
    return json_string(text_string(&message));
}

char *findings_sarif(const json_t *answer)
{
    static const char *const rules[][2] = {
        {"spills", "A kernel spills more registers"}, {"occupancy", "A kernel's registers cost it occupancy"},
        {"code", "A kernel's machine code grew"},     {"memory", "A compile needs more memory"},
        {"time", "A compile needs more time"},        {"outcome", "A compile no longer succeeds"},
    };
    json_t *described = json_array(), *results = json_array();

    for (size_t i = 0; i < COUNT(rules); i++)
        json_array_append_new(
            described, json_pack("{s:s,s:{s:s}}", "id", rules[i][0], "shortDescription", "text", rules[i][1]));
    JSON_EACH (finding, json_object_get(answer, "regressions")) {
        json_array_append_new(results, json_pack("{s:s,s:s,s:{s:o},s:[{s:{s:{s:o},s:{s:O}}}]}", "ruleId",
                                                 render_text(finding, "rule"), "level", "error", "message", "text",
                                                 message_of(finding), "locations", "physicalLocation",
                                                 "artifactLocation", "uri", uri_of(finding), "region", "startLine",
                                                 json_object_get(finding, "line")));
    }
    json_auto_t *log =
        json_pack("{s:s,s:s,s:[{s:{s:{s:s,s:s,s:o}},s:o}]}", "$schema",
                  "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool", "driver",
                  "name", "ptxwatch", "version", PTXWATCH_VERSION, "rules", described, "results", results);
    return json_line(log);
}

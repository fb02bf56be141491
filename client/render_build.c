#include "render_build.h"

#include "render.h"

static void add_jobs(struct grid *grid, const char *heading, const json_t *jobs)
{
    JSON_EACH (job, jobs) {
        AUTO_FREE char *subject = render_subject(job);
        const char *outcome = render_text(job, "outcome");

        grid_add(grid, "%s", job_index ? "" : heading);
        grid_add(grid, "%s", render_count(job, "id").text);
        grid_add(grid, "%s", render_duration(job, "wall_s").text);
        grid_add(grid, "%s", render_size(job, "peak_bytes").text);
        grid_add(grid, equals(outcome, "ok") ? "%s" : "%s (%s)", subject, outcome);
    }
}

void render_build(FILE *stream, const json_t *build)
{
    long long jobs = json_get_integer(build, "jobs"), failed = json_get_integer(build, "failed"),
              requeued = json_get_integer(build, "requeued");
    struct grid grid = {0};

    fprintf(stream, "build %s: %lld job%s in %s", render_count(build, "id").text, jobs, plural(jobs),
            render_duration(build, "wall_s").text);
    fprintf(stream, failed ? ", %lld failed\n" : "\n", failed);
    fprintf(stream, "  memory peak %s, %s of CPU, %s spent waiting", render_size(build, "peak_bytes").text,
            render_duration(build, "cpu_s").text, render_duration(build, "queued_s").text);
    fprintf(stream, requeued ? ", %lld requeued\n" : "\n", requeued);
    strings_add_split(&grid.cells, " ,JOB,WALL,MEMORY,SOURCE", ',');
    add_jobs(&grid, "slowest", json_object_get(build, "slowest"));
    add_jobs(&grid, "largest", json_object_get(build, "largest"));
    grid_print_to(stream, &grid, "lrrrl", 2);
    fprintf(stream, "  what to change first: ptxwatch why --build %s\n", render_count(build, "id").text);
}

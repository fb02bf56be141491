-- Try them: sqlite3 -readonly -box ~/.local/state/ptxwatch/history.db < queries.sql
-- All but the first are about one project on one host. To choose another, run this before them:
--   CREATE TEMP VIEW main_project AS SELECT 'solver' AS project, 'ci' AS host;

-- What a full build costs today, for each project and host.
SELECT project, host, jobs, round(cpu_s) AS cpu_s, code_bytes / 1024 AS code_kib, started_at
FROM full_builds ORDER BY cpu_s DESC LIMIT 50;

-- The files that cost most to compile today.
SELECT file, flags, round(cpu_s, 1) AS cpu_s, peak_bytes / 1048576 AS peak_mib, job_id AS job
FROM full_build_jobs WHERE (project, host) = (SELECT * FROM main_project) ORDER BY cpu_s DESC LIMIT 20;

-- The kernels that spill today.
SELECT file, short_name AS name, arch, k.registers, k.spill_count, k.code_bytes
FROM full_build_jobs j CROSS JOIN kernels k USING (job_id)
WHERE (project, host) = (SELECT * FROM main_project) AND j.spill_count > 0 AND k.spill_count > 0 ORDER BY k.spill_count DESC LIMIT 20;

-- The templates that make the most code.
SELECT template, arch, count(*) AS kernels, sum(k.code_bytes) / 1024 AS code_kib
FROM full_build_jobs CROSS JOIN kernels k USING (job_id)
WHERE (project, host) = (SELECT * FROM main_project) GROUP BY template, arch ORDER BY code_kib DESC LIMIT 20;

-- The host's newest jobs that were stopped at a limit.
SELECT id AS job, started_at, file, outcome, stopped_tool, stopped_arch, peak_bytes / 1048576 AS peak_mib
FROM jobs WHERE outcome IN ('memory_limit', 'time_limit', 'cpu_limit') AND +host = (SELECT host FROM main_project)
ORDER BY id DESC LIMIT 20;

-- The lines that `why` blamed on the host.
SELECT finished_at, job_id AS job, file, first, last, kind, metric, has_fix
FROM blowups WHERE host = (SELECT host FROM main_project) ORDER BY search_id DESC LIMIT 20;

-- The host's newest builds.
SELECT started_at, name, substr(git_commit, 1, 10) AS git_commit, jobs, failed, round(cpu_s) AS cpu_s,
       round(queued_s) AS queued_s, largest_bytes / 1048576 AS largest_mib
FROM builds WHERE host = (SELECT host FROM main_project) ORDER BY id DESC LIMIT 20;

-- The host's jobs and CPU hours by day.
SELECT day, sum(jobs) AS jobs, sum(jobs * (outcome <> 'ok')) AS failed, round(sum(cpu_s) / 3600, 2) AS cpu_hours
FROM daily WHERE host = (SELECT host FROM main_project) GROUP BY day ORDER BY day DESC LIMIT 90;

-- The costliest file, compile by compile.
SELECT started_at, file, substr(git_commit, 1, 10) AS git_commit, cpu_s, peak_bytes / 1048576 AS peak_mib, registers, spill_count
FROM jobs WHERE target_id = (SELECT target_id FROM full_build_jobs WHERE (project, host) = (SELECT * FROM main_project)
                             ORDER BY cpu_s DESC LIMIT 1)
ORDER BY id DESC LIMIT 50;

-- The host's newest timed launches.
SELECT started_at, coalesce((SELECT short_name FROM kernel_names WHERE symbol = runs.symbol), kernel) AS kernel, device,
       median_us, registers, occupancy, job_id AS job
FROM runs WHERE variant IS NULL AND host = (SELECT host FROM main_project) ORDER BY id DESC LIMIT 20;

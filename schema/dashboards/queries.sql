-- Try them: sqlite3 -readonly -box ~/.local/state/ptxwatch/history.db < queries.sql

-- The files that cost most to compile today.
SELECT file, flags, host, round(cpu_s, 1) AS cpu_s, peak_bytes / 1048576 AS peak_mib, id AS job
FROM latest_jobs ORDER BY cpu_s DESC LIMIT 20;

-- The kernels that spill today.
SELECT file, name, arch, registers, spill_count, code_bytes
FROM latest_kernels WHERE spill_count > 0 ORDER BY spill_count DESC LIMIT 20;

-- The newest jobs that were stopped at a limit.
SELECT id AS job, started_at, file, outcome, stopped_tool, stopped_arch, peak_bytes / 1048576 AS peak_mib
FROM jobs WHERE outcome IN ('memory_limit', 'time_limit', 'cpu_limit') ORDER BY id DESC LIMIT 20;

-- The lines that `why` blamed.
SELECT finished_at, job_id AS job, file, first, last, kind, metric, has_fix
FROM blowups ORDER BY search_id DESC LIMIT 20;

-- The newest builds.
SELECT started_at, name, host, substr(git_commit, 1, 10) AS git_commit, jobs, failed, round(cpu_s) AS cpu_s,
       round(queued_s) AS queued_s, largest_bytes / 1048576 AS largest_mib
FROM builds ORDER BY id DESC LIMIT 20;

-- Jobs and CPU hours by day.
SELECT day, sum(jobs) AS jobs, sum(jobs * (outcome <> 'ok')) AS failed, round(sum(cpu_s) / 3600, 2) AS cpu_hours
FROM daily GROUP BY day ORDER BY day DESC LIMIT 90;

-- The costliest file, compile by compile.
SELECT started_at, file, substr(git_commit, 1, 10) AS git_commit, cpu_s, peak_bytes / 1048576 AS peak_mib, registers, spill_count
FROM jobs WHERE target_id = (SELECT target_id FROM latest_jobs ORDER BY cpu_s DESC LIMIT 1) ORDER BY id DESC LIMIT 50;

-- The newest timed launches.
SELECT started_at, kernel, device, median_us, registers, occupancy, job_id AS job
FROM runs WHERE variant IS NULL ORDER BY id DESC LIMIT 20;

-- The project that each git origin is. The first one has the last word of its address as its name, and a later one
-- that ends in the same word has its whole address.
CREATE TABLE repositories (
    address TEXT PRIMARY KEY, -- as in example.org/team/solver
    project TEXT NOT NULL UNIQUE
) WITHOUT ROWID;

-- Why the output of a job that succeeded could not be read in full.
ALTER TABLE job_records ADD COLUMN kernels_error TEXT;

DROP VIEW jobs;
CREATE VIEW jobs AS
SELECT j.id, outcome, exit_code, signal, source, output, cwd, argv, env, started_at, queued_s, wall_s, cpu_s, peak_bytes,
       registers, spill_count, code_bytes, file, nullif(project, '') AS project, flags, git_commit, git_dirty, toolkit,
       host, node, build, attempts, cached, retry_flags, enforcement, limits, stopped_tool, stopped_arch, memory_curve,
       olimit, diagnostics, snapshot, imported, key, target_id,
       (SELECT address FROM repositories r WHERE r.project = t.project) AS repository, kernels_error
FROM job_records j
LEFT JOIN commands c ON c.id = j.command_id
LEFT JOIN targets t ON t.id = j.target_id
WHERE +outcome IS NOT NULL;

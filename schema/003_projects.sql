-- short_name(), template_of() and project_of() are the daemon's, and fill in the rows that were there before.

-- The name as people read it, folded to tell it from the other kernels of its newest job.
ALTER TABLE kernel_names ADD COLUMN short_name TEXT;
ALTER TABLE kernel_names ADD COLUMN template TEXT;
UPDATE kernel_names SET short_name = short_name(name), template = template_of(name);

DROP VIEW kernels;
CREATE VIEW kernels AS
SELECT job_id, position, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes, code_hash,
       short_name, template
FROM kernel_records k JOIN kernel_names n ON n.id = k.name_id;

DROP VIEW latest_kernels;
CREATE VIEW latest_kernels AS
SELECT t.file, t.flags, k.job_id, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes,
       short_name, template
FROM targets t CROSS JOIN kernel_records k ON k.job_id = t.job_id CROSS JOIN kernel_names n ON n.id = k.name_id;

-- The name of the checkout's origin, or else the project's folder. NULL for a compile that belongs to none.
ALTER TABLE commands ADD COLUMN project_name TEXT;
UPDATE commands SET project_name = (
    SELECT project_of(t.project, t.file, t.flags, commands.source, commands.cwd)
    FROM job_records j JOIN targets t ON t.id = j.target_id WHERE j.command_id = commands.id LIMIT 1);

-- Where each job belongs.
CREATE VIEW job_projects AS
SELECT j.id AS job_id, project_name AS project, host FROM job_records j JOIN commands c ON c.id = j.command_id;

-- For each file of a project on a host: its compiles in the newest build that compiled it, or else its newest.
CREATE TABLE standing_compiles (
    job_id     INTEGER PRIMARY KEY REFERENCES job_records (id) ON DELETE CASCADE,
    project    TEXT NOT NULL,
    host       TEXT NOT NULL,
    file       TEXT NOT NULL, -- absolute where the project is a folder
    output     TEXT,
    build      INTEGER,
    started_at TEXT NOT NULL
);
CREATE INDEX standing_compiles_by_file ON standing_compiles (project, host, file, build);

-- Two compiles of a file both stand only when one build made different outputs with them.
CREATE TRIGGER compile_entered AFTER INSERT ON standing_compiles
BEGIN
    DELETE FROM standing_compiles
    WHERE job_id IN (
        SELECT iif((build IS NOT NULL, started_at, job_id) < (NEW.build IS NOT NULL, NEW.started_at, NEW.job_id),
                   job_id, NEW.job_id)
        FROM standing_compiles
        WHERE project = NEW.project AND host = NEW.host AND file = NEW.file AND job_id <> NEW.job_id
          AND ((build = NEW.build) IS NOT 1 OR output IS NEW.output));
END;

-- What Triton and NVRTC compile while a program runs is no part of a build, and each kernel of theirs stands alone.
CREATE VIEW real_compiles AS
SELECT job_id, project_name, host, iif(is_run_time, file || ' ' || flags, file) AS file, output,
       iif(is_run_time, NULL, build) AS build, started_at
FROM (SELECT j.id AS job_id, project_name, coalesce(host, '') AS host, iif(project_name GLOB '/*', source, file) AS file,
             flags, output, build, started_at,
             flags GLOB '--entry=*' OR output IS '(in memory)' AS is_run_time
      FROM job_records j CROSS JOIN commands c ON c.id = j.command_id CROSS JOIN targets t ON t.id = j.target_id
      WHERE +outcome IN ('ok', 'memory_limit', 'time_limit', 'cpu_limit') AND cached IS NOT 1
        AND project_name IS NOT NULL);

CREATE TRIGGER compile_ended AFTER UPDATE OF outcome ON job_records
BEGIN
    INSERT OR IGNORE INTO standing_compiles SELECT * FROM real_compiles WHERE job_id = NEW.id;
END;

INSERT INTO standing_compiles
SELECT * FROM real_compiles WHERE job_id IN (
    SELECT max(id) FROM job_records
    WHERE +outcome IN ('ok', 'memory_limit', 'time_limit', 'cpu_limit') AND cached IS NOT 1
    GROUP BY command_id, build IS NULL);

-- The compiles that a full build of a project on a host is made of today. Once a build tool or `exec` has built
-- there, compiles by hand don't count.
CREATE VIEW full_build_jobs AS
SELECT s.project, s.host, s.job_id, t.file, flags, s.build, s.started_at, outcome, retry_flags, wall_s, cpu_s, peak_bytes,
       registers, spill_count, code_bytes, imported, target_id
FROM standing_compiles s CROSS JOIN job_records j ON j.id = s.job_id CROSS JOIN targets t ON t.id = j.target_id
WHERE s.build IS NOT NULL
   OR (s.project, s.host) IN (SELECT project, host FROM standing_compiles GROUP BY project, host HAVING count(build) = 0);

-- Their totals. Where some were stopped at a limit, the time is a lower bound.
CREATE VIEW full_builds AS
SELECT project, host, count(*) AS jobs, sum(outcome <> 'ok') AS stopped, sum(cpu_s) AS cpu_s, sum(code_bytes) AS code_bytes,
       max(peak_bytes) AS largest_bytes, max(started_at) AS started_at, max(build) AS build, min(imported) AS imported
FROM full_build_jobs GROUP BY project, host;

-- What is shown when nobody has chosen: this history's own before imported ones, built before compiled by hand, and then
-- the costliest.
CREATE VIEW main_project AS
SELECT project, host FROM full_builds ORDER BY imported, build IS NULL, cpu_s DESC LIMIT 1;

-- Equal for equal machine code, so that a fix can be shown to leave a kernel alone. NULL in jobs of format 1.
ALTER TABLE kernel_records ADD COLUMN code_hash INTEGER;

DROP VIEW kernels;
CREATE VIEW kernels AS
SELECT job_id, position, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes, code_hash
FROM kernel_records k JOIN kernel_names n ON n.id = k.name_id;

-- One answer of `profile`. It has no job when it was given a command.
CREATE TABLE profiles (
    id          INTEGER PRIMARY KEY,
    host        TEXT,
    job_id      INTEGER REFERENCES job_records (id) ON DELETE CASCADE,
    finished_at TEXT NOT NULL,
    source      TEXT,
    cpu_s       REAL,
    complete    INTEGER NOT NULL, -- 0 when the budget or Ctrl-C cut it short
    answer      JSON_TEXT NOT NULL
);
CREATE INDEX profiles_by_job ON profiles (job_id);

CREATE TABLE profile_rows (
    profile_id INTEGER NOT NULL REFERENCES profiles (id) ON DELETE CASCADE,
    position   INTEGER NOT NULL, -- 0 is the costliest
    job_id     INTEGER,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    file       TEXT,
    line       INTEGER,
    count      INTEGER NOT NULL,
    cpu_s      REAL NOT NULL,
    peak_bytes INTEGER,
    code_bytes INTEGER,
    PRIMARY KEY (profile_id, position)
) WITHOUT ROWID;
CREATE INDEX profile_rows_by_job ON profile_rows (job_id);

-- When the history's own jobs began that retention has removed. `daily` still counts them, so an export that holds
-- them adds nothing. `origins` does the same for imported jobs.
CREATE TABLE removals (
    host   TEXT PRIMARY KEY,
    oldest TEXT NOT NULL,
    newest TEXT NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER own_job_removed BEFORE DELETE ON job_records WHEN NOT OLD.imported
BEGIN
    INSERT INTO removals
    SELECT coalesce(host, ''), OLD.started_at, OLD.started_at FROM commands WHERE id = OLD.command_id
    ON CONFLICT (host) DO UPDATE SET oldest = min(oldest, excluded.oldest), newest = max(newest, excluded.newest);
END;

-- Format 1 kept no such mark, but its totals tell the days that have lost jobs.
INSERT INTO removals
SELECT host, min(day), min(max(day) || 'T24', strftime('%Y-%m-%dT%H:%M:%fZ'))
FROM (SELECT day, host FROM (SELECT day, host, jobs FROM daily
                             UNION ALL
                             SELECT substr(started_at, 1, 10), coalesce(host, ''), -1 FROM jobs)
      GROUP BY day, host HAVING sum(jobs) > 0)
WHERE host NOT IN (SELECT host FROM origins WHERE removed_until <> '')
GROUP BY host;

-- The newest answer of `why --build` for each build.
CREATE TABLE build_answers (
    build_id    INTEGER PRIMARY KEY REFERENCES builds (id) ON DELETE CASCADE,
    finished_at TEXT NOT NULL,
    jobs        INTEGER NOT NULL, -- that the build had by then
    cpu_s       REAL,
    saves_cpu_s REAL,
    complete    INTEGER NOT NULL, -- 0 when something was left untried
    answer      JSON_TEXT NOT NULL
);

CREATE TABLE advice (
    build_id     INTEGER NOT NULL REFERENCES build_answers (build_id) ON DELETE CASCADE,
    position     INTEGER NOT NULL, -- 0 is the best
    kind         TEXT NOT NULL,
    summary      TEXT NOT NULL,
    explanation  TEXT NOT NULL,
    saves_cpu_s  REAL NOT NULL, -- after the advice before it, so the column can be summed
    saves_wall_s REAL,
    measured     INTEGER NOT NULL,
    places       JSON_TEXT NOT NULL,
    fix          JSON_TEXT,
    PRIMARY KEY (build_id, position)
);

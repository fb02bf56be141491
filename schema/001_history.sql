-- A column of type JSON_TEXT holds JSON. A figure that isn't known is NULL. docs/dashboards.md says what to rely on.

-- What jobs share is stored once: their command, their target, their build and their kernels' names.
CREATE TABLE commands (
    id     INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    host   TEXT,
    source TEXT,
    output TEXT,
    cwd    TEXT NOT NULL,
    argv   JSON_TEXT NOT NULL,
    env    JSON_TEXT -- only the variables that change a compile
);
CREATE INDEX commands_by_source ON commands (source) WHERE source IS NOT NULL;
CREATE INDEX commands_by_output ON commands (output) WHERE output IS NOT NULL;

-- A file with a set of flags, the same in every checkout and build folder.
CREATE TABLE targets (
    id      INTEGER PRIMARY KEY,
    file    TEXT NOT NULL, -- below the checkout's root; absolute outside a checkout
    flags   TEXT NOT NULL,
    project TEXT NOT NULL, -- '' when the checkout has no origin
    origin  TEXT NOT NULL, -- the host of imported jobs; '' for this history's own
    job_id  INTEGER REFERENCES job_records (id) ON DELETE SET NULL, -- the newest that really compiled it
    UNIQUE (file, flags, project, origin)
);
CREATE INDEX targets_by_job ON targets (job_id);

-- One run of make, ninja or `ptxwatch exec`.
CREATE TABLE builds (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    key           TEXT NOT NULL,
    host          TEXT NOT NULL,
    name          TEXT,
    git_commit    TEXT,
    started_at    TEXT NOT NULL,
    ended_at      TEXT,
    jobs          INTEGER NOT NULL DEFAULT 0,
    failed        INTEGER NOT NULL DEFAULT 0,
    cpu_s         REAL NOT NULL DEFAULT 0,
    queued_s      REAL NOT NULL DEFAULT 0,
    largest_bytes INTEGER,
    UNIQUE (key, host)
);
CREATE INDEX builds_by_start ON builds (started_at);

-- A job is written when it is queued, and has no outcome until it ends.
CREATE TABLE job_records (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    key          TEXT NOT NULL UNIQUE, -- made where the job began, so a record that comes twice is kept once
    command_id   INTEGER NOT NULL,
    target_id    INTEGER,
    build        INTEGER,
    imported     INTEGER NOT NULL DEFAULT 0,
    outcome      TEXT,
    exit_code    INTEGER,
    signal       INTEGER,
    started_at   TEXT NOT NULL,
    queued_s     REAL,
    wall_s       REAL,
    cpu_s        REAL,
    peak_bytes   INTEGER,
    registers    INTEGER, -- the most of any kernel
    spill_count  INTEGER, -- these two are sums over the kernels
    code_bytes   INTEGER,
    attempts     INTEGER,
    cached       INTEGER,
    git_commit   TEXT,
    git_dirty    INTEGER,
    toolkit      TEXT,
    node         TEXT,
    enforcement  TEXT,
    retry_flags  TEXT,
    stopped_tool TEXT,
    stopped_arch TEXT,
    snapshot     TEXT,
    limits       JSON_TEXT,
    memory_curve JSON_TEXT,
    olimit       JSON_TEXT,
    diagnostics  TEXT
);
CREATE INDEX jobs_by_command ON job_records (command_id);
CREATE INDEX jobs_by_target ON job_records (target_id) WHERE target_id IS NOT NULL;
CREATE INDEX jobs_by_build ON job_records (build) WHERE build IS NOT NULL;
CREATE INDEX jobs_by_outcome ON job_records (outcome);
CREATE INDEX jobs_by_started_at ON job_records (started_at);
CREATE INDEX jobs_by_wall_s ON job_records (wall_s) WHERE wall_s IS NOT NULL;
CREATE INDEX jobs_by_cpu_s ON job_records (cpu_s) WHERE cpu_s IS NOT NULL;
CREATE INDEX jobs_by_peak_bytes ON job_records (peak_bytes) WHERE peak_bytes IS NOT NULL;
CREATE INDEX jobs_by_registers ON job_records (registers) WHERE registers IS NOT NULL;
CREATE INDEX jobs_by_spill_count ON job_records (spill_count) WHERE spill_count IS NOT NULL;
CREATE INDEX jobs_by_code_bytes ON job_records (code_bytes) WHERE code_bytes IS NOT NULL;

CREATE TABLE stages (
    job_id     INTEGER NOT NULL REFERENCES job_records (id) ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    tool       TEXT NOT NULL,
    arch       TEXT,
    start_s    REAL, -- after the job's start
    wall_s     REAL,
    cpu_s      REAL,
    peak_bytes INTEGER,
    PRIMARY KEY (job_id, position)
) WITHOUT ROWID;

CREATE TABLE kernel_names (
    id     INTEGER PRIMARY KEY,
    symbol TEXT NOT NULL UNIQUE,
    name   TEXT NOT NULL
);

CREATE TABLE kernel_records (
    job_id       INTEGER NOT NULL REFERENCES job_records (id) ON DELETE CASCADE,
    position     INTEGER NOT NULL,
    name_id      INTEGER NOT NULL,
    arch         TEXT,
    registers    INTEGER,
    spill_count  INTEGER,
    stack_bytes  INTEGER,
    shared_bytes INTEGER,
    code_bytes   INTEGER,
    PRIMARY KEY (job_id, position)
) WITHOUT ROWID;
CREATE INDEX kernels_by_name ON kernel_records (name_id);

-- Totals, kept up as jobs end, so that a dashboard needn't read every job. They outlast retention.
CREATE TABLE daily (
    day           TEXT NOT NULL,
    host          TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    jobs          INTEGER NOT NULL,
    wall_s        REAL NOT NULL,
    cpu_s         REAL NOT NULL,
    queued_s      REAL NOT NULL,
    largest_bytes INTEGER NOT NULL,
    PRIMARY KEY (day, host, outcome)
) WITHOUT ROWID;

-- An outcome is set once, except that a lost job's record may still arrive.
CREATE TRIGGER job_ended AFTER UPDATE OF outcome ON job_records
BEGIN
    UPDATE daily SET jobs = jobs - 1
    WHERE day = substr(OLD.started_at, 1, 10) AND outcome = OLD.outcome
      AND host = (SELECT host FROM commands WHERE id = OLD.command_id);

    INSERT INTO daily
    SELECT substr(NEW.started_at, 1, 10), coalesce(host, ''), NEW.outcome, 1, coalesce(NEW.wall_s, 0),
           coalesce(NEW.cpu_s, 0), coalesce(NEW.queued_s, 0), coalesce(NEW.peak_bytes, 0)
    FROM commands WHERE id = NEW.command_id
    ON CONFLICT (day, host, outcome) DO UPDATE
    SET jobs = jobs + 1, wall_s = wall_s + excluded.wall_s, cpu_s = cpu_s + excluded.cpu_s,
        queued_s = queued_s + excluded.queued_s, largest_bytes = max(largest_bytes, excluded.largest_bytes);

    UPDATE builds
    SET jobs = jobs + (OLD.outcome IS NULL), failed = failed + (NEW.outcome <> 'ok') - (OLD.outcome IS NOT NULL),
        cpu_s = cpu_s + coalesce(NEW.cpu_s, 0), queued_s = queued_s + coalesce(NEW.queued_s, 0),
        largest_bytes = nullif(max(coalesce(largest_bytes, 0), coalesce(NEW.peak_bytes, 0)), 0),
        git_commit = coalesce(git_commit, NEW.git_commit), started_at = min(started_at, NEW.started_at),
        ended_at = max(coalesce(ended_at, ''),
                       strftime('%Y-%m-%dT%H:%M:%fZ', julianday(NEW.started_at) + coalesce(NEW.wall_s, 0) / 86400))
    WHERE id = NEW.build;

    UPDATE targets SET job_id = NEW.id
    WHERE id = NEW.target_id AND NEW.outcome IN ('ok', 'memory_limit', 'time_limit', 'cpu_limit')
      AND NEW.cached IS NOT 1
      AND NOT (NEW.imported AND EXISTS (SELECT 1 FROM job_records WHERE id = job_id AND started_at > NEW.started_at));
END;

-- The hosts that jobs were imported from. Retention leaves a mark here, so that no import counts a job twice.
CREATE TABLE origins (
    host          TEXT PRIMARY KEY,
    removed_until TEXT NOT NULL DEFAULT '' -- the start of its newest job that is gone
) WITHOUT ROWID;

CREATE TRIGGER import_removed BEFORE DELETE ON job_records WHEN OLD.imported
BEGIN
    UPDATE origins SET removed_until = max(removed_until, OLD.started_at)
    WHERE host = (SELECT host FROM commands WHERE id = OLD.command_id);
END;

-- One answer of `why`. It has no job when it was given a command.
CREATE TABLE searches (
    id          INTEGER PRIMARY KEY,
    key         TEXT NOT NULL UNIQUE,
    host        TEXT,
    job_id      INTEGER REFERENCES job_records (id) ON DELETE CASCADE,
    question    TEXT NOT NULL, -- the options that it was asked with
    finished_at TEXT NOT NULL,
    verdict     TEXT NOT NULL,
    metric      TEXT,
    stage       TEXT,
    kernel      TEXT,
    probes      INTEGER,
    complete    INTEGER NOT NULL, -- 0 when the budget or Ctrl-C cut it short
    answer      JSON_TEXT NOT NULL
);
CREATE INDEX searches_by_job ON searches (job_id);

CREATE TABLE causes (
    id          INTEGER PRIMARY KEY,
    search_id   INTEGER NOT NULL REFERENCES searches (id) ON DELETE CASCADE,
    job_id      INTEGER,
    position    INTEGER NOT NULL, -- 0 is the best
    kind        TEXT NOT NULL,
    explanation TEXT NOT NULL,
    fix         JSON_TEXT
);
CREATE INDEX causes_by_search ON causes (search_id);
CREATE INDEX causes_by_job ON causes (job_id);

CREATE TABLE places (
    cause_id INTEGER NOT NULL REFERENCES causes (id) ON DELETE CASCADE,
    job_id   INTEGER,
    file     TEXT NOT NULL,
    first    INTEGER NOT NULL,
    last     INTEGER NOT NULL
);
CREATE INDEX places_by_cause ON places (cause_id);

CREATE TABLE runs (
    id         INTEGER PRIMARY KEY,
    key        TEXT NOT NULL UNIQUE,
    host       TEXT,
    job_id     INTEGER REFERENCES job_records (id) ON DELETE SET NULL,
    started_at TEXT NOT NULL,
    file       TEXT,
    variant    TEXT, -- what `tune` or `why --verify` had changed; NULL for the code as it is
    kernel     TEXT NOT NULL,
    symbol     TEXT NOT NULL,
    device     TEXT NOT NULL,
    driver     TEXT,
    launch     JSON_TEXT NOT NULL,
    median_us  REAL,
    min_us     REAL,
    spread     REAL,
    samples    INTEGER,
    registers  INTEGER,
    occupancy  REAL
);
CREATE INDEX runs_by_symbol ON runs (symbol);
CREATE INDEX runs_by_job ON runs (job_id);

-- One answer of `tune`.
CREATE TABLE tunings (
    id          INTEGER PRIMARY KEY,
    key         TEXT NOT NULL UNIQUE,
    host        TEXT,
    job_id      INTEGER REFERENCES job_records (id) ON DELETE SET NULL,
    finished_at TEXT NOT NULL,
    kernel      TEXT,
    device      TEXT,
    answer      JSON_TEXT NOT NULL
);
CREATE INDEX tunings_by_job ON tunings (job_id);

-- Every job that has ended.
CREATE VIEW jobs AS
SELECT j.id, outcome, exit_code, signal, source, output, cwd, argv, env, started_at, queued_s, wall_s, cpu_s, peak_bytes,
       registers, spill_count, code_bytes, file, nullif(project, '') AS project, flags, git_commit, git_dirty, toolkit,
       host, node, build, attempts, cached, retry_flags, enforcement, limits, stopped_tool, stopped_arch, memory_curve,
       olimit, diagnostics, snapshot, imported, key, target_id
FROM job_records j
LEFT JOIN commands c ON c.id = j.command_id
LEFT JOIN targets t ON t.id = j.target_id
WHERE +outcome IS NOT NULL;

-- Every kernel of every job.
CREATE VIEW kernels AS
SELECT job_id, position, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes
FROM kernel_records k JOIN kernel_names n ON n.id = k.name_id;

-- The newest real compile of each file and set of flags: what a full build costs today.
CREATE VIEW latest_jobs AS
SELECT jobs.* FROM targets CROSS JOIN jobs ON jobs.id = targets.job_id;

-- The kernels of those compiles.
CREATE VIEW latest_kernels AS
SELECT t.file, t.flags, k.job_id, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes
FROM targets t CROSS JOIN kernel_records k ON k.job_id = t.job_id CROSS JOIN kernel_names n ON n.id = k.name_id;

-- The best cause of each search that found one, with its first place.
CREATE VIEW blowups AS
SELECT s.id AS search_id, s.job_id, s.host, s.finished_at, s.metric, s.stage, s.kernel, c.kind, p.file, p.first, p.last,
       c.explanation, c.fix IS NOT NULL AS has_fix
FROM searches s
CROSS JOIN causes c ON c.search_id = s.id AND c.position = 0
LEFT JOIN places p ON p.rowid = (SELECT min(rowid) FROM places WHERE cause_id = c.id);

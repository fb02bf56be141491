-- A column of type JSON_TEXT holds JSON. A figure that isn't known is NULL.

-- A job is written when it is queued, and has no outcome until it ends.
CREATE TABLE job_records (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    key          TEXT NOT NULL UNIQUE, -- made by the job's keeper, so a record that comes twice is kept once
    outcome      TEXT,
    exit_code    INTEGER,
    signal       INTEGER,
    source       TEXT,
    output       TEXT,
    cwd          TEXT NOT NULL,
    argv         JSON_TEXT NOT NULL,
    env          JSON_TEXT,            -- only the variables that change a compile
    started_at   TEXT NOT NULL,
    wall_s       REAL,
    cpu_s        REAL,
    peak_bytes   INTEGER,
    limits       JSON_TEXT,
    stopped_tool TEXT,
    stopped_arch TEXT,
    snapshot     TEXT,
    diagnostics  TEXT,
    olimit       JSON_TEXT
);
CREATE INDEX job_records_by_source ON job_records (source) WHERE source IS NOT NULL;
CREATE INDEX job_records_by_output ON job_records (output) WHERE output IS NOT NULL;
CREATE INDEX job_records_unfinished ON job_records (id) WHERE outcome IS NULL;

CREATE VIEW jobs AS
SELECT id, outcome, exit_code, signal, source, output, cwd, argv, env, started_at, wall_s, cpu_s, peak_bytes,
       limits, stopped_tool, stopped_arch, snapshot, diagnostics, olimit
FROM job_records
WHERE outcome IS NOT NULL;

CREATE TABLE stages (
    job_id     INTEGER NOT NULL REFERENCES job_records (id) ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    tool       TEXT NOT NULL,
    arch       TEXT,
    wall_s     REAL,
    cpu_s      REAL,
    peak_bytes INTEGER,
    PRIMARY KEY (job_id, position)
) WITHOUT ROWID;

CREATE TABLE kernels (
    job_id       INTEGER NOT NULL REFERENCES job_records (id) ON DELETE CASCADE,
    position     INTEGER NOT NULL,
    name         TEXT NOT NULL,
    symbol       TEXT NOT NULL,
    arch         TEXT,
    registers    INTEGER,
    spill_count  INTEGER,
    stack_bytes  INTEGER,
    shared_bytes INTEGER,
    code_bytes   INTEGER,
    PRIMARY KEY (job_id, position)
) WITHOUT ROWID;

-- One answer of `why`. It has no job when it was given a command.
CREATE TABLE searches (
    id          INTEGER PRIMARY KEY,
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
    job_id     INTEGER REFERENCES job_records (id) ON DELETE SET NULL,
    started_at TEXT NOT NULL,
    file       TEXT,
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

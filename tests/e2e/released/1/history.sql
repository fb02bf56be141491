PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO commands VALUES(1,'bde7330aa4399691272cdc2f4580d6f1','desk','/src/solver/heavy.cu','/src/solver/heavy.cubin','/src/solver','["nvcc","-arch=sm_90","-cubin","heavy.cu"]','{"PATH":"/usr/local/cuda/bin:/usr/bin:/bin","CUDA_HOME":"/usr/local/cuda"}');
CREATE TABLE targets (
    id      INTEGER PRIMARY KEY,
    file    TEXT NOT NULL, -- below the checkout's root; absolute outside a checkout
    flags   TEXT NOT NULL,
    project TEXT NOT NULL, -- '' when the checkout has no origin
    origin  TEXT NOT NULL, -- the host of imported jobs; '' for this history's own
    job_id  INTEGER REFERENCES job_records (id) ON DELETE SET NULL, -- the newest that really compiled it
    UNIQUE (file, flags, project, origin)
);
INSERT INTO targets VALUES(1,'/src/solver/heavy.cu','-arch=sm_90 -cubin','','',2);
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
INSERT INTO builds VALUES(1,'nightly','desk','nightly',NULL,'2026-12-26T07:55:42.555Z','2026-12-26T07:55:43.561Z',2,0,0.87902599999999997404,0.036341000000000005243,100814848);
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
INSERT INTO job_records VALUES(1,'6b2f72fef3667f324068',1,1,1,0,'ok',0,NULL,'2026-12-26T07:55:42.592Z',0.03604700000000000265,0.42954599999999998338,0.42318499999999997784,100814848,22,0,1408,1,0,NULL,NULL,'13.0.88',NULL,'sampling',NULL,NULL,NULL,'0ee8fa233d58db1f8981504fcff5e712','{"memory_bytes":20218829208,"wall_s":null,"cpu_s":null}','{"step_s":0.02,"mib":[22,26,28,31,32,33,36,41,46,53,59,68,75,80,83,86,89,90,91,96,19]}',NULL,NULL);
INSERT INTO job_records VALUES(2,'6b2f72ff59853a77a5f0',1,1,1,0,'ok',0,NULL,'2026-12-26T07:55:43.084Z',0.0002939999999999999905,0.47718500000000002581,0.45584099999999999619,98570240,64,292,9984,1,0,NULL,NULL,'13.0.88',NULL,'sampling',NULL,NULL,NULL,'394cd8b3fa25dbdb368e6015bb52b481','{"memory_bytes":20218829208,"wall_s":null,"cpu_s":null}','{"step_s":0.02,"mib":[20,8,27,27,29,32,33,37,44,51,58,62,71,76,82,86,89,90,92,94,90,91,28,30]}',NULL,NULL);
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
INSERT INTO stages VALUES(1,0,'cc1plus',NULL,0.0,0.010527999999999999164,0.0,17186816);
INSERT INTO stages VALUES(1,1,'cc1plus',NULL,0.010527999999999999164,0.10306400000000000283,0.080000000000000001665,26726400);
INSERT INTO stages VALUES(1,2,'cicc','sm_90',0.11359199999999999852,0.2856839999999999935,0.27000000000000001776,95961088);
INSERT INTO stages VALUES(1,3,'ptxas','sm_90',0.40943600000000002214,0.010177000000000000282,0.0,15278080);
INSERT INTO stages VALUES(2,0,'cc1plus',NULL,0.0,0.014106999999999999748,0.0,14880768);
INSERT INTO stages VALUES(2,1,'cc1plus',NULL,0.02477000000000000035,0.11305400000000000171,0.089999999999999996669,26542080);
INSERT INTO stages VALUES(2,2,'cicc','sm_90',0.13782400000000000206,0.28556999999999999051,0.26000000000000000888,93642752);
INSERT INTO stages VALUES(2,3,'ptxas','sm_90',0.43358400000000002494,0.030652999999999999691,0.020000000000000000416,26349568);
CREATE TABLE kernel_names (
    id     INTEGER PRIMARY KEY,
    symbol TEXT NOT NULL UNIQUE,
    name   TEXT NOT NULL
);
INSERT INTO kernel_names VALUES(1,'_Z5heavyPfi','heavy(float*, int)');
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
INSERT INTO kernel_records VALUES(1,0,1,'sm_90',22,0,0,0,1408);
INSERT INTO kernel_records VALUES(2,0,1,'sm_90',64,292,304,0,9984);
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
INSERT INTO daily VALUES('2026-12-26','desk','ok',2,0.90673099999999995368,0.87902599999999997404,0.036341000000000005243,100814848);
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
INSERT INTO searches VALUES(1,'6b2f730299cf0450f37a','vm',2,'{}','2026-12-26T07:55:46.384Z','found','spills','ptxas','heavy(float*, int)',6,1,'{"verdict":"found","metric":"spills","stage":"ptxas","arch":"sm_90","kernel":"heavy(float*, int)","probes":6,"summary":"A kernel has 292 spill instructions and 304 B of local memory.","causes":[{"places":[{"file":"heavy.cu","first":4,"last":4,"column":17,"lines":["__global__ void __launch_bounds__(1024) heavy(float *p, int rounds)"]}],"kind":"launch_bounds","explanation":"__launch_bounds__(1024) leaves heavy fewer registers than it has live values. Without that cap fewer blocks fit a multiprocessor, and a large block may no longer launch.","chain":[],"fix":{"patch":"--- a/heavy.cu\n+++ b/heavy.cu\n@@ -1,7 +1,7 @@\n #ifndef N\n #define N 100\n #endif\n-__global__ void __launch_bounds__(1024) heavy(float *p, int rounds)\n+__global__ void heavy(float *p, int rounds)\n {\n     float v[N];\n #pragma unroll\n","patch_dir":"/src/solver","flags":[],"before":{"cpu_s":0.455841,"peak_bytes":98570240,"stopped":false,"registers":64,"spill_count":292,"stack_bytes":304,"code_bytes":9984},"after":{"cpu_s":0.463478,"peak_bytes":98590720,"stopped":false,"registers":110,"spill_count":0,"stack_bytes":0,"code_bytes":5248},"fits_limits":true,"changes_numerics":false,"warning":null,"verify":null},"other_fixes":[]}],"sink":{"file":"heavy.cu","first":14,"last":14,"column":33,"lines":["    for (int i = 0; i < N; i++) p[i * 1024 + threadIdx.x] = v[i];"],"explanation":"Removing line 14 looks like a cure only because it makes the kernel dead code."},"trigger":{"job_id":1,"kind":"edit","places":[{"file":"heavy.cu","first":2,"last":2,"column":1,"lines":["#define N 100"]}],"flags":[],"explanation":"Job 1 compiled this file cheaply (0.42 s of CPU, 96 MiB); undoing this edit makes it so again."},"costliest":[],"before":{"cpu_s":0.455841,"peak_bytes":98570240,"stopped":false,"registers":64,"spill_count":292,"stack_bytes":304,"code_bytes":9984},"message":null,"job_id":2,"source":"/src/solver/heavy.cu","cwd":"/src/solver","elapsed_s":2.781395,"complete":true,"run":null}');
CREATE TABLE causes (
    id          INTEGER PRIMARY KEY,
    search_id   INTEGER NOT NULL REFERENCES searches (id) ON DELETE CASCADE,
    job_id      INTEGER,
    position    INTEGER NOT NULL, -- 0 is the best
    kind        TEXT NOT NULL,
    explanation TEXT NOT NULL,
    fix         JSON_TEXT
);
INSERT INTO causes VALUES(1,1,2,0,'launch_bounds','__launch_bounds__(1024) leaves heavy fewer registers than it has live values. Without that cap fewer blocks fit a multiprocessor, and a large block may no longer launch.','{"patch":"--- a/heavy.cu\n+++ b/heavy.cu\n@@ -1,7 +1,7 @@\n #ifndef N\n #define N 100\n #endif\n-__global__ void __launch_bounds__(1024) heavy(float *p, int rounds)\n+__global__ void heavy(float *p, int rounds)\n {\n     float v[N];\n #pragma unroll\n","patch_dir":"/src/solver","flags":[],"before":{"cpu_s":0.455841,"peak_bytes":98570240,"stopped":false,"registers":64,"spill_count":292,"stack_bytes":304,"code_bytes":9984},"after":{"cpu_s":0.463478,"peak_bytes":98590720,"stopped":false,"registers":110,"spill_count":0,"stack_bytes":0,"code_bytes":5248},"fits_limits":true,"changes_numerics":false,"warning":null,"verify":null}');
CREATE TABLE places (
    cause_id INTEGER NOT NULL REFERENCES causes (id) ON DELETE CASCADE,
    job_id   INTEGER,
    file     TEXT NOT NULL,
    first    INTEGER NOT NULL,
    last     INTEGER NOT NULL
);
INSERT INTO places VALUES(1,2,'heavy.cu',4,4);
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
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('builds',1);
INSERT INTO sqlite_sequence VALUES('job_records',2);
CREATE INDEX commands_by_source ON commands (source) WHERE source IS NOT NULL;
CREATE INDEX commands_by_output ON commands (output) WHERE output IS NOT NULL;
CREATE INDEX targets_by_job ON targets (job_id);
CREATE INDEX builds_by_start ON builds (started_at);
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
CREATE INDEX kernels_by_name ON kernel_records (name_id);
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
CREATE INDEX searches_by_job ON searches (job_id);
CREATE INDEX causes_by_search ON causes (search_id);
CREATE INDEX causes_by_job ON causes (job_id);
CREATE INDEX places_by_cause ON places (cause_id);
CREATE INDEX runs_by_symbol ON runs (symbol);
CREATE INDEX runs_by_job ON runs (job_id);
CREATE INDEX tunings_by_job ON tunings (job_id);
CREATE TABLE origins (
    host          TEXT PRIMARY KEY,
    removed_until TEXT NOT NULL DEFAULT '' -- the start of its newest job that is gone
) WITHOUT ROWID;
CREATE TRIGGER import_removed BEFORE DELETE ON job_records WHEN OLD.imported
BEGIN
    UPDATE origins SET removed_until = max(removed_until, OLD.started_at)
    WHERE host = (SELECT host FROM commands WHERE id = OLD.command_id);
END;
CREATE VIEW jobs AS
SELECT j.id, outcome, exit_code, signal, source, output, cwd, argv, env, started_at, queued_s, wall_s, cpu_s, peak_bytes,
       registers, spill_count, code_bytes, file, nullif(project, '') AS project, flags, git_commit, git_dirty, toolkit,
       host, node, build, attempts, cached, retry_flags, enforcement, limits, stopped_tool, stopped_arch, memory_curve,
       olimit, diagnostics, snapshot, imported, key, target_id
FROM job_records j
LEFT JOIN commands c ON c.id = j.command_id
LEFT JOIN targets t ON t.id = j.target_id
WHERE +outcome IS NOT NULL;
CREATE VIEW kernels AS
SELECT job_id, position, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes
FROM kernel_records k JOIN kernel_names n ON n.id = k.name_id;
CREATE VIEW latest_jobs AS
SELECT jobs.* FROM targets CROSS JOIN jobs ON jobs.id = targets.job_id;
CREATE VIEW latest_kernels AS
SELECT t.file, t.flags, k.job_id, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes
FROM targets t CROSS JOIN kernel_records k ON k.job_id = t.job_id CROSS JOIN kernel_names n ON n.id = k.name_id;
CREATE VIEW blowups AS
SELECT s.id AS search_id, s.job_id, s.host, s.finished_at, s.metric, s.stage, s.kernel, c.kind, p.file, p.first, p.last,
       c.explanation, c.fix IS NOT NULL AS has_fix
FROM searches s
CROSS JOIN causes c ON c.search_id = s.id AND c.position = 0
LEFT JOIN places p ON p.rowid = (SELECT min(rowid) FROM places WHERE cause_id = c.id);
COMMIT;
PRAGMA user_version = 1;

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
, project_name TEXT);
INSERT INTO commands VALUES(1,'cfce1b60b43df10a0b903d6ee201d823','desk','/tmp/src/solver/match.cu','/tmp/src/solver/match.cubin','/tmp/src/solver','["/usr/local/cuda/bin/nvcc","-std=c++17","-arch=sm_90","-cubin","match.cu"]','{"PATH":"/tmp/home/shims/usr/bin/gmake/bin:/tmp/home/shims/usr/bin/make/bin:/usr/local/bin:/usr/local/cuda/bin:/usr/bin:/bin"}','/tmp/src/solver');
INSERT INTO commands VALUES(2,'e01422c7bff5e77424385a72ad631c1d','desk','/tmp/src/solver/part0.cu','/tmp/src/solver/part0.cubin','/tmp/src/solver','["/usr/local/cuda/bin/nvcc","-std=c++17","-arch=sm_90","-cubin","part0.cu"]','{"PATH":"/tmp/home/shims/usr/bin/gmake/bin:/tmp/home/shims/usr/bin/make/bin:/usr/local/bin:/usr/local/cuda/bin:/usr/bin:/bin"}','/tmp/src/solver');
INSERT INTO commands VALUES(3,'9860a9d9d61f12f7bfcd4d4d66b7951b','desk','/tmp/src/solver/part1.cu','/tmp/src/solver/part1.cubin','/tmp/src/solver','["/usr/local/cuda/bin/nvcc","-std=c++17","-arch=sm_90","-cubin","part1.cu"]','{"PATH":"/tmp/home/shims/usr/bin/gmake/bin:/tmp/home/shims/usr/bin/make/bin:/usr/local/bin:/usr/local/cuda/bin:/usr/bin:/bin"}','/tmp/src/solver');
INSERT INTO commands VALUES(4,'24aba105bacc29a4744064933dc56c6d','desk','/tmp/src/solver/heavy.cu','/tmp/src/solver/heavy.cubin','/tmp/src/solver','["nvcc","-arch=sm_90","-cubin","heavy.cu"]','{"PATH":"/usr/local/bin:/usr/local/cuda/bin:/usr/bin:/bin"}','/tmp/src/solver');
CREATE TABLE targets (
    id      INTEGER PRIMARY KEY,
    file    TEXT NOT NULL, -- below the checkout's root; absolute outside a checkout
    flags   TEXT NOT NULL,
    project TEXT NOT NULL, -- '' when the checkout has no origin
    origin  TEXT NOT NULL, -- the host of imported jobs; '' for this history's own
    job_id  INTEGER REFERENCES job_records (id) ON DELETE SET NULL, -- the newest that really compiled it
    UNIQUE (file, flags, project, origin)
);
INSERT INTO targets VALUES(1,'/tmp/src/solver/match.cu','-std=c++17 -arch=sm_90 -cubin','','',1);
INSERT INTO targets VALUES(2,'/tmp/src/solver/part0.cu','-std=c++17 -arch=sm_90 -cubin','','',2);
INSERT INTO targets VALUES(3,'/tmp/src/solver/part1.cu','-std=c++17 -arch=sm_90 -cubin','','',3);
INSERT INTO targets VALUES(4,'/tmp/src/solver/heavy.cu','-arch=sm_90 -cubin','','',4);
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
INSERT INTO builds VALUES(1,'nightly','desk','nightly',NULL,'2027-01-02T09:01:42.064Z','2027-01-02T09:01:44.561Z',3,0,2.224890999999999952,0.025402000000000000967,186961920);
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
INSERT INTO job_records VALUES(1,'6b38bcf63f19d12ca769',1,1,1,0,'ok',0,NULL,'2027-01-02T09:01:42.089Z',0.024542000000000001314,0.96774400000000004862,0.76709499999999997132,186961920,8,0,384,1,0,NULL,NULL,'13.0.88',NULL,'sampling',NULL,NULL,NULL,'a67751a3fcc7020b540951eaf670f60c','{"memory_bytes":20218829208,"wall_s":1200.0,"cpu_s":null}','{"step_s":0.04,"mib":[26,29,32,32,32,33,33,33,33,42,56,71,80,93,105,115,129,140,154,165,171,175,178,140,3]}',NULL,NULL);
INSERT INTO job_records VALUES(2,'6b38bcf737f6d7be7994',2,2,1,0,'ok',0,NULL,'2027-01-02T09:01:43.086Z',0.00066899999999999999831,0.73262499999999997069,0.73023000000000004572,185765888,8,0,384,1,0,NULL,NULL,'13.0.88',NULL,'sampling',NULL,NULL,NULL,'db694e62894cbc61dd4779b6af8233dd','{"memory_bytes":20218829208,"wall_s":1200.0,"cpu_s":null}','{"step_s":0.04,"mib":[27,32,33,38,48,61,74,84,98,108,121,136,151,163,168,174,177,177,23]}',NULL,NULL);
INSERT INTO job_records VALUES(3,'6b38bcf772a6d2e38ef5',3,3,1,0,'ok',0,NULL,'2027-01-02T09:01:43.824Z',0.00019100000000000000766,0.73727200000000003843,0.72756600000000004602,185733120,8,0,384,1,0,NULL,NULL,'13.0.88',NULL,'sampling',NULL,NULL,NULL,'2402cdbcfa6bcab844db061a5e7b5a1c','{"memory_bytes":20218829208,"wall_s":1200.0,"cpu_s":null}','{"step_s":0.04,"mib":[27,32,33,38,49,64,76,83,97,108,119,134,148,160,168,174,177,177,18]}',NULL,NULL);
INSERT INTO job_records VALUES(4,'6b38bcf8bbf0d8d06b9c',4,4,NULL,0,'ok',0,NULL,'2027-01-02T09:01:44.569Z',0.00021399999999999999751,0.43211100000000002285,0.42724699999999998789,101019648,64,292,9984,1,0,NULL,NULL,'13.0.88',NULL,'sampling',NULL,NULL,NULL,'d8d7559336fb04f75eeb597dadae8eba','{"memory_bytes":20218829208,"wall_s":1200.0,"cpu_s":null}','{"step_s":0.02,"mib":[5,26,28,31,31,39,44,51,58,65,71,76,81,84,87,90,94,94,96,19,29,33]}',NULL,NULL);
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
INSERT INTO stages VALUES(1,0,'cc1plus',NULL,0.0,0.010351000000000000825,0.0,18788352);
INSERT INTO stages VALUES(1,1,'cc1plus',NULL,0.010351000000000000825,0.34212700000000001443,0.14999999999999999444,26939392);
INSERT INTO stages VALUES(1,2,'cicc','sm_90',0.35247800000000001352,0.58431200000000005356,0.56000000000000005329,181751808);
INSERT INTO stages VALUES(1,3,'ptxas','sm_90',0.94689400000000001345,0.010125000000000000319,0.0,11141120);
INSERT INTO stages VALUES(2,0,'cc1plus',NULL,0.010408000000000000584,0.12529299999999998771,0.11000000000000000055,27033600);
INSERT INTO stages VALUES(2,1,'cicc','sm_90',0.13570099999999998829,0.57046099999999999585,0.54000000000000003552,180449280);
INSERT INTO stages VALUES(2,2,'ptxas','sm_90',0.71628000000000002778,0.010444000000000000158,0.0,19169280);
INSERT INTO stages VALUES(3,0,'cc1plus',NULL,0.012462000000000000854,0.12145200000000000439,0.10000000000000000555,27189248);
INSERT INTO stages VALUES(3,1,'cicc','sm_90',0.13391400000000000525,0.57167699999999999072,0.5500000000000000444,180375552);
INSERT INTO stages VALUES(3,2,'ptxas','sm_90',0.71580200000000004934,0.013447000000000000619,0.0,13328384);
INSERT INTO stages VALUES(4,0,'cc1plus',NULL,0.010418000000000000176,0.074561000000000002274,0.059999999999999997779,25972736);
INSERT INTO stages VALUES(4,1,'cicc','sm_90',0.084979999999999999982,0.29328199999999998714,0.27000000000000001776,96325632);
INSERT INTO stages VALUES(4,2,'ptxas','sm_90',0.38835399999999997699,0.040467999999999997029,0.029999999999999998889,30060544);
CREATE TABLE kernel_names (
    id     INTEGER PRIMARY KEY,
    symbol TEXT NOT NULL UNIQUE,
    name   TEXT NOT NULL
, short_name TEXT, template TEXT);
INSERT INTO kernel_names VALUES(1,'_Z5matchPf','match(float*)','match(float*)','match');
INSERT INTO kernel_names VALUES(2,'_Z5part0Pf','part0(float*)','part0(float*)','part0');
INSERT INTO kernel_names VALUES(3,'_Z5part1Pf','part1(float*)','part1(float*)','part1');
INSERT INTO kernel_names VALUES(4,'_Z5heavyPfi','heavy(float*, int)','heavy(float*, int)','heavy');
CREATE TABLE kernel_records (
    job_id       INTEGER NOT NULL REFERENCES job_records (id) ON DELETE CASCADE,
    position     INTEGER NOT NULL,
    name_id      INTEGER NOT NULL,
    arch         TEXT,
    registers    INTEGER,
    spill_count  INTEGER,
    stack_bytes  INTEGER,
    shared_bytes INTEGER,
    code_bytes   INTEGER, code_hash INTEGER,
    PRIMARY KEY (job_id, position)
) WITHOUT ROWID;
INSERT INTO kernel_records VALUES(1,0,1,'sm_90',8,0,0,0,384,89746301205446);
INSERT INTO kernel_records VALUES(2,0,2,'sm_90',8,0,0,0,384,51239824606772);
INSERT INTO kernel_records VALUES(3,0,3,'sm_90',8,0,0,0,384,85042643701402);
INSERT INTO kernel_records VALUES(4,0,4,'sm_90',64,292,304,0,9984,51732358366818);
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
INSERT INTO daily VALUES('2027-01-02','desk','ok',4,2.8697520000000000806,2.6521379999999998844,0.02561599999999999988,186961920);
CREATE TABLE origins (
    host          TEXT PRIMARY KEY,
    removed_until TEXT NOT NULL DEFAULT '' -- the start of its newest job that is gone
) WITHOUT ROWID;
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
INSERT INTO searches VALUES(1,'6b38bcfa0dec540db665','vm',4,'{}','2027-01-02T09:01:46.839Z','found','spills','ptxas','heavy(float*, int)',5,1,'{"verdict":"found","metric":"spills","stage":"ptxas","arch":"sm_90","kernel":"heavy(float*, int)","short_kernel":"heavy","probes":5,"summary":"A kernel has 292 spill instructions and 304 B of local memory.","causes":[{"places":[{"file":"heavy.cu","first":4,"last":4,"column":17,"lines":["__global__ void __launch_bounds__(1024) heavy(float *p, int rounds)"]}],"kind":"launch_bounds","explanation":"__launch_bounds__(1024) leaves heavy fewer registers than it has live values. Without that cap fewer blocks fit a multiprocessor.","chain":[],"fix":{"patch":"--- a/heavy.cu\n+++ b/heavy.cu\n@@ -1,7 +1,7 @@\n #ifndef N\n #define N 100\n #endif\n-__global__ void __launch_bounds__(1024) heavy(float *p, int rounds)\n+__global__ void heavy(float *p, int rounds)\n {\n     float v[N];\n #pragma unroll\n","patch_dir":"/tmp/src/solver","flags":[],"before":{"cpu_s":0.427247,"peak_bytes":101019648,"stopped":false,"registers":64,"spill_count":292,"stack_bytes":304,"code_bytes":9984,"kernels":1},"after":{"cpu_s":0.428531,"peak_bytes":98578432,"stopped":false,"registers":110,"spill_count":0,"stack_bytes":0,"code_bytes":5248,"kernels":1},"same_code":false,"fits_limits":true,"changes_numerics":false,"warning":"With its new registers the kernel no longer launches with more than 512 threads in a block.","verify":null},"other_fixes":[]}],"advice":[],"sink":{"file":"heavy.cu","first":14,"last":14,"column":33,"lines":["    for (int i = 0; i < N; i++) p[i * 1024 + threadIdx.x] = v[i];"],"explanation":"Removing line 14 looks like a cure only because it makes the kernel dead code."},"trigger":null,"costliest":[],"profile":null,"before":{"cpu_s":0.427247,"peak_bytes":101019648,"stopped":false,"registers":64,"spill_count":292,"stack_bytes":304,"code_bytes":9984,"kernels":1},"message":null,"job_id":4,"source":"/tmp/src/solver/heavy.cu","cwd":"/tmp/src/solver","elapsed_s":1.817282,"complete":true,"fix_rules":2,"run":null,"template":"heavy"}');
CREATE TABLE causes (
    id          INTEGER PRIMARY KEY,
    search_id   INTEGER NOT NULL REFERENCES searches (id) ON DELETE CASCADE,
    job_id      INTEGER,
    position    INTEGER NOT NULL, -- 0 is the best
    kind        TEXT NOT NULL,
    explanation TEXT NOT NULL,
    fix         JSON_TEXT
);
INSERT INTO causes VALUES(1,1,4,0,'launch_bounds','__launch_bounds__(1024) leaves heavy fewer registers than it has live values. Without that cap fewer blocks fit a multiprocessor.','{"patch":"--- a/heavy.cu\n+++ b/heavy.cu\n@@ -1,7 +1,7 @@\n #ifndef N\n #define N 100\n #endif\n-__global__ void __launch_bounds__(1024) heavy(float *p, int rounds)\n+__global__ void heavy(float *p, int rounds)\n {\n     float v[N];\n #pragma unroll\n","patch_dir":"/tmp/src/solver","flags":[],"before":{"cpu_s":0.427247,"peak_bytes":101019648,"stopped":false,"registers":64,"spill_count":292,"stack_bytes":304,"code_bytes":9984,"kernels":1},"after":{"cpu_s":0.428531,"peak_bytes":98578432,"stopped":false,"registers":110,"spill_count":0,"stack_bytes":0,"code_bytes":5248,"kernels":1},"same_code":false,"fits_limits":true,"changes_numerics":false,"warning":"With its new registers the kernel no longer launches with more than 512 threads in a block.","verify":null}');
CREATE TABLE places (
    cause_id INTEGER NOT NULL REFERENCES causes (id) ON DELETE CASCADE,
    job_id   INTEGER,
    file     TEXT NOT NULL,
    first    INTEGER NOT NULL,
    last     INTEGER NOT NULL
);
INSERT INTO places VALUES(1,4,'heavy.cu',4,4);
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
INSERT INTO profiles VALUES(1,'vm',4,'2027-01-02T09:01:50.251Z','/tmp/src/solver/heavy.cu',0.42724699999999998789,1,'{"cpu_s":0.427247,"peak_bytes":101019648,"stopped":false,"traced":true,"job_id":4,"source":"/tmp/src/solver/heavy.cu","cwd":"/tmp/src/solver","stages":[{"name":"preprocessing","tool":"cc1plus","arch":null,"cpu_s":0.06,"peak_bytes":25972736},{"name":"device compile","tool":"cicc","arch":"sm_90","cpu_s":0.27,"peak_bytes":96325632},{"name":"assembling","tool":"ptxas","arch":"sm_90","cpu_s":0.03,"peak_bytes":30060544}],"rows":[{"kind":"floor","name":"an empty file''s compile","file":null,"line":null,"count":1,"cpu_s":0.348375,"peak_bytes":91271168,"code_bytes":null,"by_stage":{"preprocessing":0.071208,"device compile":0.277168},"chain":[],"shared_with":[],"parts":[]},{"kind":"kernels","name":"heavy","file":"heavy.cu","line":4,"count":1,"cpu_s":0.074535,"peak_bytes":8771538,"code_bytes":9984,"by_stage":{"device compile":0.038932,"assembling":0.035604},"chain":[],"shared_with":[],"parts":[{"name":"heavy","cpu_s":0.074535,"code_bytes":9984}]},{"kind":"other","name":"parsing the source itself","file":null,"line":null,"count":1,"cpu_s":0.004336,"peak_bytes":976941,"code_bytes":null,"by_stage":{"device compile":0.004336},"chain":[],"shared_with":[],"parts":[]}],"probes":1,"elapsed_s":0.393483,"complete":true}');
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
INSERT INTO profile_rows VALUES(1,0,4,'floor','an empty file''s compile',NULL,NULL,1,0.34837499999999999023,91271168,NULL);
INSERT INTO profile_rows VALUES(1,1,4,'kernels','heavy','heavy.cu',4,1,0.074535000000000004027,8771538,9984);
INSERT INTO profile_rows VALUES(1,2,4,'other','parsing the source itself',NULL,NULL,1,0.0043359999999999995767,976941,NULL);
CREATE TABLE removals (
    host   TEXT PRIMARY KEY,
    oldest TEXT NOT NULL,
    newest TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE build_answers (
    build_id    INTEGER PRIMARY KEY REFERENCES builds (id) ON DELETE CASCADE,
    finished_at TEXT NOT NULL,
    jobs        INTEGER NOT NULL, -- that the build had by then
    cpu_s       REAL,
    saves_cpu_s REAL,
    complete    INTEGER NOT NULL, -- 0 when something was left untried
    answer      JSON_TEXT NOT NULL
);
INSERT INTO build_answers VALUES(1,'2027-01-02T09:01:49.851Z',3,2.224890999999999952,0.75076399999999998691,1,'{"build_id":1,"name":"nightly","cwd":"/tmp/src/solver","jobs":3,"cpu_s":2.224891,"wall_s":2.472272,"stages":[{"name":"device compile","tool":"cicc","arch":"sm_90","cpu_s":1.65},{"name":"preprocessing","tool":"cc1plus","arch":null,"cpu_s":0.36},{"name":"assembling","tool":"ptxas","arch":"sm_90","cpu_s":0.0}],"architectures":[{"arch":"sm_90","cpu_s":2.224891,"compiles":3}],"code":[{"name":"part1","count":1,"code_bytes":384},{"name":"part0","count":1,"code_bytes":384},{"name":"match","count":1,"code_bytes":384}],"critical_path":{"wall_s":2.437641,"count":3,"jobs":[{"id":1,"source":"/tmp/src/solver/match.cu","start_s":0.0,"wall_s":0.967744,"cpu_s":0.767095},{"id":3,"source":"/tmp/src/solver/part1.cu","start_s":1.735,"wall_s":0.737272,"cpu_s":0.727566},{"id":2,"source":"/tmp/src/solver/part0.cu","start_s":0.997,"wall_s":0.732625,"cpu_s":0.73023}]},"advice":[{"kind":"include","summary":"Include less in common.h","places":[{"file":"/tmp/src/solver/inc/common.h","first":2,"last":2,"column":1,"lines":["#include <regex>"]}],"explanation":"<regex> brings in headers that part0.cu and part1.cu parse and use little or none of. Each file can include the narrower headers that its own code needs.","saves_cpu_s":0.750764,"alone_cpu_s":0.750764,"saves_wall_s":null,"measured":true,"compiles":3,"tried":2,"fix":{"patch":"--- a/inc/common.h\n+++ b/inc/common.h\n@@ -1,4 +1,3 @@\n #pragma once\n-#include <regex>\n #include <cstdio>\n constexpr int WIDTH = 32;\n--- a/match.cu\n+++ b/match.cu\n@@ -1,3 +1,4 @@\n #include \"inc/common.h\"\n+#include <regex>\n int size() { return sizeof(std::regex); }\n __global__ void match(float *p) { p[threadIdx.x] += 1.0f; }\n","patch_dir":"/tmp/src/solver","flags":[],"remove_flags":[],"same_code":true,"warning":"The patch was compiled with every file of this build that it reaches. A file outside the build that counts on those headers will have to include them itself.","before":{"cpu_s":2.224891},"after":{"cpu_s":1.474127}}}],"saves_cpu_s":0.750764,"notes":[],"complete":true,"spent_cpu_s":3.200601,"elapsed_s":3.001134}');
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
INSERT INTO advice VALUES(1,0,'include','Include less in common.h','<regex> brings in headers that part0.cu and part1.cu parse and use little or none of. Each file can include the narrower headers that its own code needs.',0.75076399999999998691,NULL,1,'[{"file":"/tmp/src/solver/inc/common.h","first":2,"last":2,"column":1,"lines":["#include <regex>"]}]','{"patch":"--- a/inc/common.h\n+++ b/inc/common.h\n@@ -1,4 +1,3 @@\n #pragma once\n-#include <regex>\n #include <cstdio>\n constexpr int WIDTH = 32;\n--- a/match.cu\n+++ b/match.cu\n@@ -1,3 +1,4 @@\n #include \"inc/common.h\"\n+#include <regex>\n int size() { return sizeof(std::regex); }\n __global__ void match(float *p) { p[threadIdx.x] += 1.0f; }\n","patch_dir":"/tmp/src/solver","flags":[],"remove_flags":[],"same_code":true,"warning":"The patch was compiled with every file of this build that it reaches. A file outside the build that counts on those headers will have to include them itself.","before":{"cpu_s":2.224891},"after":{"cpu_s":1.474127}}');
CREATE TABLE standing_compiles (
    job_id     INTEGER PRIMARY KEY REFERENCES job_records (id) ON DELETE CASCADE,
    project    TEXT NOT NULL,
    host       TEXT NOT NULL,
    file       TEXT NOT NULL, -- absolute where the project is a folder
    output     TEXT,
    build      INTEGER,
    started_at TEXT NOT NULL
);
INSERT INTO standing_compiles VALUES(1,'/tmp/src/solver','desk','/tmp/src/solver/match.cu','/tmp/src/solver/match.cubin',1,'2027-01-02T09:01:42.089Z');
INSERT INTO standing_compiles VALUES(2,'/tmp/src/solver','desk','/tmp/src/solver/part0.cu','/tmp/src/solver/part0.cubin',1,'2027-01-02T09:01:43.086Z');
INSERT INTO standing_compiles VALUES(3,'/tmp/src/solver','desk','/tmp/src/solver/part1.cu','/tmp/src/solver/part1.cubin',1,'2027-01-02T09:01:43.824Z');
INSERT INTO standing_compiles VALUES(4,'/tmp/src/solver','desk','/tmp/src/solver/heavy.cu','/tmp/src/solver/heavy.cubin',NULL,'2027-01-02T09:01:44.569Z');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('builds',1);
INSERT INTO sqlite_sequence VALUES('job_records',4);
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
CREATE TRIGGER import_removed BEFORE DELETE ON job_records WHEN OLD.imported
BEGIN
    UPDATE origins SET removed_until = max(removed_until, OLD.started_at)
    WHERE host = (SELECT host FROM commands WHERE id = OLD.command_id);
END;
CREATE INDEX searches_by_job ON searches (job_id);
CREATE INDEX causes_by_search ON causes (search_id);
CREATE INDEX causes_by_job ON causes (job_id);
CREATE INDEX places_by_cause ON places (cause_id);
CREATE INDEX runs_by_symbol ON runs (symbol);
CREATE INDEX runs_by_job ON runs (job_id);
CREATE INDEX tunings_by_job ON tunings (job_id);
CREATE VIEW jobs AS
SELECT j.id, outcome, exit_code, signal, source, output, cwd, argv, env, started_at, queued_s, wall_s, cpu_s, peak_bytes,
       registers, spill_count, code_bytes, file, nullif(project, '') AS project, flags, git_commit, git_dirty, toolkit,
       host, node, build, attempts, cached, retry_flags, enforcement, limits, stopped_tool, stopped_arch, memory_curve,
       olimit, diagnostics, snapshot, imported, key, target_id
FROM job_records j
LEFT JOIN commands c ON c.id = j.command_id
LEFT JOIN targets t ON t.id = j.target_id
WHERE +outcome IS NOT NULL;
CREATE VIEW latest_jobs AS
SELECT jobs.* FROM targets CROSS JOIN jobs ON jobs.id = targets.job_id;
CREATE VIEW blowups AS
SELECT s.id AS search_id, s.job_id, s.host, s.finished_at, s.metric, s.stage, s.kernel, c.kind, p.file, p.first, p.last,
       c.explanation, c.fix IS NOT NULL AS has_fix
FROM searches s
CROSS JOIN causes c ON c.search_id = s.id AND c.position = 0
LEFT JOIN places p ON p.rowid = (SELECT min(rowid) FROM places WHERE cause_id = c.id);
CREATE INDEX profiles_by_job ON profiles (job_id);
CREATE INDEX profile_rows_by_job ON profile_rows (job_id);
CREATE TRIGGER own_job_removed BEFORE DELETE ON job_records WHEN NOT OLD.imported
BEGIN
    INSERT INTO removals
    SELECT coalesce(host, ''), OLD.started_at, OLD.started_at FROM commands WHERE id = OLD.command_id
    ON CONFLICT (host) DO UPDATE SET oldest = min(oldest, excluded.oldest), newest = max(newest, excluded.newest);
END;
CREATE VIEW kernels AS
SELECT job_id, position, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes, code_hash,
       short_name, template
FROM kernel_records k JOIN kernel_names n ON n.id = k.name_id;
CREATE VIEW latest_kernels AS
SELECT t.file, t.flags, k.job_id, name, symbol, arch, registers, spill_count, stack_bytes, shared_bytes, code_bytes,
       short_name, template
FROM targets t CROSS JOIN kernel_records k ON k.job_id = t.job_id CROSS JOIN kernel_names n ON n.id = k.name_id;
CREATE VIEW job_projects AS
SELECT j.id AS job_id, project_name AS project, host FROM job_records j JOIN commands c ON c.id = j.command_id;
CREATE INDEX standing_compiles_by_file ON standing_compiles (project, host, file, build);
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
CREATE VIEW real_compiles AS
SELECT job_id, project_name, host, iif(is_run_time, file || ' ' || flags, file) AS file, output,
       iif(is_run_time, NULL, build) AS build, started_at
FROM (SELECT j.id AS job_id, project_name, coalesce(host, '') AS host, iif(project_name GLOB '/*', source, file) AS file,
             flags, output, build, started_at,
             flags GLOB '--entry=*' OR output IS '(in memory)' AS is_run_time
      FROM job_records j CROSS JOIN commands c ON c.id = j.command_id CROSS JOIN targets t ON t.id = j.target_id
      WHERE +outcome IN ('ok', 'memory_limit', 'time_limit', 'cpu_limit') AND cached IS NOT 1
        AND project_name IS NOT NULL)
;
CREATE TRIGGER compile_ended AFTER UPDATE OF outcome ON job_records
BEGIN
    INSERT OR IGNORE INTO standing_compiles SELECT * FROM real_compiles WHERE job_id = NEW.id;
END;
CREATE VIEW full_build_jobs AS
SELECT s.project, s.host, s.job_id, t.file, flags, s.build, s.started_at, outcome, retry_flags, wall_s, cpu_s, peak_bytes,
       registers, spill_count, code_bytes, imported, target_id
FROM standing_compiles s CROSS JOIN job_records j ON j.id = s.job_id CROSS JOIN targets t ON t.id = j.target_id
WHERE s.build IS NOT NULL
   OR (s.project, s.host) IN (SELECT project, host FROM standing_compiles GROUP BY project, host HAVING count(build) = 0);
CREATE VIEW full_builds AS
SELECT project, host, count(*) AS jobs, sum(outcome <> 'ok') AS stopped, sum(cpu_s) AS cpu_s, sum(code_bytes) AS code_bytes,
       max(peak_bytes) AS largest_bytes, max(started_at) AS started_at, max(build) AS build, min(imported) AS imported
FROM full_build_jobs GROUP BY project, host;
CREATE VIEW main_project AS
SELECT project, host FROM full_builds ORDER BY imported, build IS NULL, cpu_s DESC LIMIT 1;
COMMIT;
PRAGMA user_version = 3;

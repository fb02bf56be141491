-- Job 1 is a real one, and the model of the rest: 2000 files, built twice a day, with one job in 5000 stopped.
PRAGMA synchronous = OFF;
PRAGMA cache_size = -1000000;
BEGIN;
CREATE TEMP TABLE n AS WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {jobs}) SELECT i FROM n;
INSERT INTO commands
SELECT i, i, host, cwd || '/' || i || '.cu', cwd || '/' || i || '.o', cwd, argv, env, project_name FROM commands, n WHERE i < 2002;
INSERT INTO targets SELECT i, '{work}/' || i || '.cu', flags, project, origin, NULL FROM targets, n WHERE i < 2002;
INSERT INTO builds (id, key, host, name, started_at) SELECT i, i, 'ci', 'ninja', '9' FROM n WHERE i < 3 + {jobs} / 2000;
INSERT INTO kernel_names
SELECT 100 + i, '_Z' || i, 'void solver::step<float, ' || i || '>(float *, int)', 'solver::step<float, ' || i || '>',
    'solver::step' FROM n WHERE i < 16100;

INSERT INTO job_records (id, key, command_id, target_id, build, started_at, queued_s, wall_s, cpu_s, peak_bytes,
    registers, spill_count, code_bytes, attempts, cached, git_commit, git_dirty, toolkit, enforcement, snapshot, limits,
    memory_curve, exit_code)
SELECT i, printf('%020x', i), 2 + i % 2000, 2 + i % 2000, 2 + i / 2000,
    strftime('%Y-%m-%dT%H:%M:%fZ', 'now', ((i / 2000 - {jobs} / 2000 - 1) * 43200 + i % 2000) || ' seconds'), 0.1,
    1 + i % 2000 / 50.0 + i % 7 / 10.0, 1 + i % 2000 / 50.0 + i % 11 / 10.0, peak_bytes + i % 2000 * 500000 + i % 999,
    32 + i % 200, i % 20 = 0, code_bytes + i % 2000, 1, 0, printf('%040x', i / 2000), 0, toolkit, enforcement, snapshot,
    limits, memory_curve, 0
FROM job_records, n WHERE id = 1;
INSERT INTO stages SELECT i, position, tool, arch, start_s, wall_s, cpu_s, peak_bytes FROM n CROSS JOIN stages WHERE job_id = 1;
INSERT INTO kernel_records
SELECT i, position, 102 + i % 2000 * 8 + position, arch, registers, i % 20 = 0, stack_bytes, shared_bytes, code_bytes, code_hash
FROM n CROSS JOIN kernel_records WHERE job_id = 1;
UPDATE job_records SET outcome = iif(id % 5000 = 0, 'memory_limit', 'ok') WHERE id > 1;
COMMIT;
PRAGMA wal_checkpoint(TRUNCATE);

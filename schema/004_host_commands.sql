-- What a build under `exec` ran beside its jobs: the host's compilers, archivers and linkers. A build has no row in
-- `builds` before its first job, so it is named as there, by its key and host.
CREATE TABLE host_commands (
    id         INTEGER PRIMARY KEY,
    build_key  TEXT NOT NULL,
    host       TEXT NOT NULL,
    started_at TEXT NOT NULL,
    digest     TEXT NOT NULL, -- of the next two
    cwd        TEXT NOT NULL,
    argv       JSON_TEXT NOT NULL -- with the words of its response files in their place
);
CREATE INDEX host_commands_by_build ON host_commands (build_key, host, digest);

CREATE TRIGGER build_removed AFTER DELETE ON builds
BEGIN
    DELETE FROM host_commands WHERE build_key = OLD.key AND host = OLD.host;
END;

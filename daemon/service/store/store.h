/* The history database: one connection, for one thread at a time. Rows go in and come out as JSON objects. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <errno.h>

/* The error of a database that is damaged, and of one that someone else has locked. Any other is -EIO. */
#define STORE_DAMAGED (-EUCLEAN)
#define STORE_LOCKED (-EBUSY)

struct store;

/* Makes the file if it is missing, and brings an older format up to date. NULL on failure. */
struct store *store_open(const char *path, int patience_ms, struct error *err);
struct store *store_open_read_only(const char *path, struct error *err);
void store_close(struct store *store);
/* How long a statement waits for someone else's lock. */
void store_set_patience(struct store *store, int milliseconds);
/* Copies what the write-ahead log holds into the database, unless someone is reading. */
void store_copy_log(struct store *store);
/* The same, and then empties the log. */
void store_checkpoint(struct store *store);
/* Renames a closed database, with its journals, and says where to in `err`. */
int store_set_aside(const char *path, struct error *err);

/*
 * Runs one statement. Each :name in it takes the value of that key in `values`, or NULL; an array or object goes in
 * as JSON text. The prepared statement is kept, so `sql` must be one of a bounded number of texts.
 * Gives a new array of the rows, or NULL.
 */
json_t *store_query(struct store *store, const char *sql, const json_t *values, struct error *err);
/* The same for a statement whose rows don't matter. */
int store_run(struct store *store, const char *sql, const json_t *values, struct error *err);
/* The same with each row lent to `visit`, which may run other statements, and returns an error to stop. */
typedef int store_visitor(void *data, json_t *row, struct error *err);
int store_visit(struct store *store, const char *sql, const json_t *values, store_visitor *visit, void *data,
                struct error *err);
/* Runs the statement for each object in `rows`, with the keys of `shared` and its :position added. */
int store_run_each(struct store *store, const char *sql, const json_t *rows, const json_t *shared,
                   struct error *err);
/* Gives the first row, or NULL: with -ENOENT when there was none. */
json_t *store_query_one(struct store *store, const char *sql, const json_t *values, struct error *err);

/* A piece of work on the store. Gives a new reference, or NULL. */
typedef json_t *store_task(struct store *store, const json_t *input, struct error *err);
/* Runs the task in a transaction, so that all of its writes happen or none. */
json_t *store_transact(struct store *store, store_task *task, const json_t *input, struct error *err);

/* The history database: one connection, for one thread at a time. Rows go in and come out as JSON objects. */
#pragma once

#include "base/error.h"
#include "base/json.h"

struct store;

/* Makes the file if it is missing, and brings an older format up to date. NULL on failure. */
struct store *store_open(const char *path, struct error *err);
struct store *store_open_read_only(const char *path, struct error *err);
void store_close(struct store *store);

/*
 * Runs one statement. Each :name in it takes the value of that key in `values`, or NULL; an array or object goes in
 * as JSON text. `sql` must be a string constant, since the prepared statement is kept under its address.
 * Gives a new array of the rows, or NULL.
 */
json_t *store_query(struct store *store, const char *sql, const json_t *values, struct error *err);
/* The same for a statement whose rows don't matter. */
int store_run(struct store *store, const char *sql, const json_t *values, struct error *err);
/* Runs the statement for each object in `rows`, with the keys of `shared` and its :position added. */
int store_run_each(struct store *store, const char *sql, const json_t *rows, const json_t *shared,
                   struct error *err);
/* Gives the first row, or NULL: with -ENOENT when there was none. */
json_t *store_query_one(struct store *store, const char *sql, const json_t *values, struct error *err);

/* A piece of work on the store. Gives a new reference, or NULL. */
typedef json_t *store_task(struct store *store, const json_t *input, struct error *err);
/* Runs the task in a transaction, so that all of its writes happen or none. */
json_t *store_transact(struct store *store, store_task *task, const json_t *input, struct error *err);

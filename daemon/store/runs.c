#include "store/runs.h"

json_t *runs_save(struct store *store, const json_t *input, struct error *err)
{
    static const char add_run[] = "INSERT INTO runs (job_id, started_at, file, kernel, symbol, device, driver, "
                                  "launch, median_us, min_us, spread,"
                                  " samples, registers, occupancy) VALUES (:job_id, :started_at, :file, :kernel, "
                                  ":symbol, :device, :driver, :launch,"
                                  " :median_us, :min_us, :spread, :samples, :registers, :occupancy)";

    return store_query(store, add_run, input, err);
}

json_t *runs_recall_launch(struct store *store, const json_t *input, struct error *err)
{
    return store_query_one(store, "SELECT launch FROM runs WHERE symbol = :symbol ORDER BY id DESC LIMIT 1", input,
                           err);
}

"""Every query that schema/dashboards ships, by name."""

import json
import time

from harness import ROOT

FOLDER = ROOT / "schema/dashboards"


def queries(ask):
    """`ask` runs SQL. Grafana's variables get their first values, and Datasette's fields are left empty."""
    found = {}
    for block in (FOLDER / "queries.sql").read_text().split("\n\n")[1:]:
        title, _, sql = block.partition("\n")
        found[f"example: {title[3:-1]}"] = sql
    now_ms = int(time.time() * 1000)
    values = {"$__from": str(now_ms - 30 * 86400_000), "$__to": str(now_ms)}

    def filled(sql):
        for name, value in values.items():
            sql = sql.replace(name, value)
        return sql

    grafana = json.loads((FOLDER / "grafana.json").read_text())
    for variable in grafana["templating"]["list"]:
        if variable["type"] == "query":
            first = ask(filled(variable["query"]))[0][0]
            values[f"${{{variable['name']}:sqlstring}}"] = "'" + first.replace("'", "''") + "'"
    for panel in grafana["panels"]:
        found[f"Grafana: {panel['title']}"] = filled(panel["targets"][0]["rawQueryText"])
    for query in json.loads((FOLDER / "datasette.json").read_text())["databases"]["history"]["queries"].values():
        found[f"Datasette: {query['title']}"] = query["sql"].replace(":project", "''").replace(":host", "''")
    return found

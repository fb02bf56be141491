"""Every query that schema/dashboards ships, by name."""

import json
import time

from harness import ROOT

FOLDER = ROOT / "schema/dashboards"


def queries():
    found = {}
    for block in (FOLDER / "queries.sql").read_text().split("\n\n")[1:]:
        title, _, sql = block.partition("\n")
        found[f"example: {title[3:-1]}"] = sql
    now_ms = int(time.time() * 1000)
    for panel in json.loads((FOLDER / "grafana.json").read_text())["panels"]:
        sql = panel["targets"][0]["rawQueryText"].replace("$__from", str(now_ms - 30 * 86400_000))
        found[f"Grafana: {panel['title']}"] = sql.replace("$__to", str(now_ms))
    for name, query in json.loads((FOLDER / "datasette.json").read_text())["databases"]["history"]["queries"].items():
        found[f"Datasette: {name}"] = query["sql"]
    return found

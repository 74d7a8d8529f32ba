"""Writes node1.json to node4.json: the results of a made-up cluster with three faults.

Each host has four copies of the real H100 in ../results/h100.json.
"""

import copy
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]
REAL: Json = json.loads((Path(__file__).parents[1] / "results/h100.json").read_text())


def make_host(number: int) -> Json:
    name = f"node{number}"
    result = REAL | {"hosts": [REAL["hosts"][0] | {"name": name}], "findings": [], "notes": []}
    for part, key in (("devices", "id"), ("measurements", "device")):
        result[part] = [
            copy.deepcopy(one) | {"host": name, key: device}
            for device in ("cpu", "cuda:0", "cuda:1", "cuda:2", "cuda:3")
            for one in REAL[part]
            if (one[key] == "cpu") == (device == "cpu")
        ]
    for index, gpu in enumerate(result["devices"][1:]):
        gpu.update(uuid=f"GPU-{name}-{index}", serial=f"{number}00{index}")
        gpu.update(pci_address=f"0000:c{index}:00.0")
    return result


def slow_down(result: Json, device: str, group: str, factor: float) -> None:
    for one in result["measurements"]:
        if one["device"] == device and one["benchmark"].startswith(group):
            for key in ("low", "median", "high"):
                one["seconds"][key] *= factor


def sensors_of(result: Json, device: str) -> Any:
    return next(one["sensors"] for one in result["devices"] if one["id"] == device)


hosts = {number: make_host(number) for number in range(1, 5)}

# A link on half of its lanes.
sensors_of(hosts[2], "cuda:1")["link"]["width"] = 8
slow_down(hosts[2], "cuda:1", "transfer", 2)

# Memory that is a tenth slower, which only the siblings show.
slow_down(hosts[3], "cuda:2", "memory.read", 1.11)

# An uncorrected memory error.
sensors_of(hosts[4], "cuda:3")["new_uncorrected_errors"] = 1

for number, result in hosts.items():
    Path(f"node{number}.json").write_text(json.dumps(result))

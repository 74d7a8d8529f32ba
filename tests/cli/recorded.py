"""Real results, and ways to alter them."""

import copy
import json

from program import ROOT

CARD = "cuda:0"


def recorded(name="h100"):
    return json.loads((ROOT / f"examples/results/{name}.json").read_text())


def card(result, device=CARD):
    return next(one for one in result["devices"] if one["id"] == device)


def cases(result, prefix, device=CARD):
    found = [
        one
        for one in result["measurements"]
        if one["device"] == device and one["benchmark"].startswith(prefix)
    ]
    assert found
    return found


def scale_speed(result, prefix, factor, device=CARD):
    for one in cases(result, prefix, device):
        for key in ("median", "low", "high"):
            one["seconds"][key] /= factor
    return result


def spoil(one, status):
    del one["seconds"]
    one.update(status=status, reason="element 7 is off")


def on_host(result, name):
    moved = copy.deepcopy(result)
    moved["hosts"][0]["name"] = name
    for part in ("devices", "measurements", "timelines"):
        for one in moved.get(part, []):
            one["host"] = name
    return moved


def with_cards(result, count):
    for number in range(1, count):
        device = f"cuda:{number}"
        result["devices"].append(
            copy.deepcopy(card(result)) | {"id": device, "uuid": f"GPU-{number}"}
        )
        result["measurements"] += [
            copy.deepcopy(one) | {"device": device} for one in cases(result, "")
        ]
    return result


def save(program, *results):
    names = [f"{number}.json" for number in range(len(results))]
    for name, result in zip(names, results, strict=True):
        (program.folder / name).write_text(json.dumps(result))
    return names


def judge(program, *results, options=()):
    done = program("report", *save(program, *results), *options, "--json", "-")
    judged = json.loads(done.stdout)
    assert done.returncode == {"pass": 0, "fail": 1, "inconclusive": 3}[judged["verdict"]]
    return judged


def severities(result):
    return {one["code"]: one["severity"] for one in result["findings"]}


def complaints(result):
    return {code: weight for code, weight in severities(result).items() if weight != "info"}

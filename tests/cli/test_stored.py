"""What users have stored keeps opening, and the published schemas describe it."""

import json

import pytest
from program import BUILD, ROOT

jsonschema = pytest.importorskip("jsonschema")

# Never edit these: add a file for each new schema number, and for new fields.
STORED = ROOT / "tests/stored"
RESULTS = sorted([*STORED.glob("result-*.json"), *(ROOT / "examples/results").glob("*.json")])


def schema(name):
    return json.loads((ROOT / f"schemas/{name}.schema.json").read_text())


@pytest.mark.parametrize("name", ["result", "winners"])
def test_the_published_schema_is_the_programs(name):
    made = BUILD / f"packaging/{name}.schema.json"
    assert schema(name) == json.loads(made.read_text()), f"copy {made} into schemas/"


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.name)
def test_a_stored_result_opens_whole(gpudyno, path):
    stored = json.loads(path.read_text())
    jsonschema.validate(stored, schema("result"))
    opened = json.loads(gpudyno("report", path, "--json", "-").stdout)
    for host in stored["hosts"] + opened["hosts"]:
        for judged_afresh in ("verdict", "action", "cause", "blamed"):
            host.pop(judged_afresh, None)
    for part in ["hosts", "measurements", "timelines", "tunings"]:
        assert opened.get(part) == stored.get(part), part
    assert [one["spec"] for one in opened["devices"]] == [one["spec"] for one in stored["devices"]]


def test_a_new_result_fits_the_schema_and_a_spoiled_one_does_not(gpudyno):
    result = gpudyno.result("run", "arithmetic.fma", "--quick", "--device", "cpu")
    jsonschema.validate(result, schema("result"))
    result["measurements"][0]["status"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(result, schema("result"))


@pytest.mark.parametrize("name", ["winners-1.json", "winners-1-trials.json"])
def test_stored_winners_fit_the_schema(name):
    jsonschema.validate(json.loads((STORED / name).read_text()), schema("winners"))


@pytest.mark.parametrize(
    ("form", "count", "first"),
    [
        (1, "9 valid configurations of 16", "kernel=blend<float, TILE>,TILE=8,WAY=direct,TAPS=5"),
        (2, "6 valid configurations of 8", "kernel=partial_sums,GROUPS=64,BLOCK=64"),
    ],
)
def test_a_stored_problem_file_keeps_its_space(gpudyno, form, count, first):
    listed = gpudyno("tune", STORED / f"problem-{form}.toml", "--list").stdout.splitlines()
    assert listed[:2] == [count, first]

"""The shape of the source, as docs/architecture/architecture.md gives it."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from program import BUILD, Program
from recorded import cases, recorded, save, scale_speed

ROOT = Path(__file__).resolve().parents[2]
FLOOR = ["core", "result", "device", "measure", "worker", "view"]
MAY_INCLUDE = {name: FLOOR[: at + 1] for at, name in enumerate(FLOOR)} | {
    "spectrum": [*FLOOR, "spectrum"],
    "machine": [*FLOOR, "spectrum", "machine"],
    "tune": [*FLOOR, "tune"],
}


def sources(*folders):
    return {
        str(path.relative_to(ROOT)): path.read_text()
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".cpp", ".hpp", ".h", ".cu", ".cuh")
    }


def wrong_includes(files):
    return [
        (name, folder)
        for name, text in files.items()
        for folder in re.findall(r'#include "(\w+)/', text)
        if folder not in [*MAY_INCLUDE[name.split("/")[1]], "gpudyno", "embedded", "hwy"]
    ]


def repeated_types(files):
    homes = defaultdict(set)
    for name, text in files.items():
        pattern = r"^(?:struct|class|enum class|using) (?:GPUDYNO_API )?([A-Z][a-z]\w*)\b(?!;|::)"
        for found in re.findall(pattern, text, re.M):
            homes[found].add(name)
    return {found: names for found, names in homes.items() if len(names) > 1}


def test_a_folder_includes_only_those_above_it():
    assert wrong_includes(sources("src")) == []
    assert wrong_includes({"src/view/a.cpp": '#include "tune/b.hpp"'})


def test_few_files_outside_their_folders_name_a_benchmark(gpudyno):
    groups = re.findall(r"^  (\w+) +\.", gpudyno("run", "--help").stdout, re.M)
    assert "memory" in groups
    names = "|".join(groups)
    naming = re.compile(
        rf'"({names}|burn)\.[a-z]+"(?<!stat")(?<!max")|group\(\) [=!]= "|\{{"({names})"\}}'
    )
    outside = [
        name
        for name, text in sources("src", "cli").items()
        if naming.search(text)
        and not name.startswith(("src/machine/benchmarks/", "src/machine/burn/"))
    ]
    assert 0 < len(outside) <= 5, outside
    assert not [name for name in outside if name.split("/")[1] in FLOOR]


def test_a_type_name_has_one_meaning():
    assert repeated_types(sources("src", "include", "cli")) == {}
    assert repeated_types({"a": "struct Job {", "b": "using Job = int;"})


@pytest.fixture
def negate(tmp_path):
    return Program(BUILD / "examples/benchmark/gpudyno_negate", tmp_path)


def test_the_example_benchmark_is_checked_and_has_its_limit(negate, device):
    result = negate.result("run", "negate", "--quick", "--device", device)
    (one,) = result["measurements"]
    assert (one["benchmark"], one["status"]) == ("negate.array", "ok")
    assert ("limit" in one) == ("memory" in result["devices"][0]["spec"].get("rated", {}))


@pytest.mark.parametrize(("factor", "codes"), [(0.9, []), (0.4, ["slow-memory"])])
def test_the_example_benchmark_is_judged_by_its_description(negate, gpudyno, factor, codes):
    result = scale_speed(recorded(), "memory.copy", factor)
    for one in cases(result, "memory.copy"):
        one["benchmark"] = "negate.array"
    judged = negate.result("report", *save(negate, result), status=len(codes))
    assert [one["code"] for one in judged.get("findings", []) if one["severity"] != "info"] == codes
    assert gpudyno("report", "0.json").returncode == 0

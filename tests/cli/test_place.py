import json
import os
import signal
import sys

import pytest

ALLOWED = sorted(os.sched_getaffinity(0))
SHOW = [sys.executable, "-c", "import os; print(sorted(os.sched_getaffinity(0)))"]
TWO_SOCKETS = {"HWLOC_SYNTHETIC": "package:2 [numa] core:4 pu:2"}


@pytest.fixture
def card(devices):
    cards = [found["id"] for found in devices if found["id"] != "cpu"]
    if not cards:
        pytest.skip("this machine has neither CUDA nor OpenCL")
    return cards[0]


def test_it_really_binds_and_stays_inside_taskset(gpudyno):
    done = gpudyno(
        "place", "--device", "cpu", "--", *SHOW, prefix=["taskset", "-c", str(ALLOWED[-1])]
    )
    assert json.loads(done.stdout) == ALLOWED[-1:]
    halves = []
    for rank in "01":
        env = {"LOCAL_RANK": rank, "LOCAL_WORLD_SIZE": "2"}
        done = gpudyno("place", "--device", "cpu", "--", *SHOW, env=env)
        if "more ranks than cores" in done.stderr:
            pytest.skip("one core cannot be shared out")
        halves += json.loads(done.stdout)
    assert sorted(halves) == ALLOWED


def test_arguments_status_and_signals_are_the_commands(gpudyno):
    place = ["place", "--device", "cpu", "--"]
    words = ["[a,b]", "", "--", "--help", "two words", "$HOME", "--json"]
    assert gpudyno(*place, "printf", "<%s>", *words).stdout == "".join(
        f"<{word}>" for word in words
    )
    assert gpudyno(*place, "sh", "-c", "exit 77").returncode == 77
    assert gpudyno(*place, "no-such-program").returncode == 127
    with gpudyno.start(*place, "sh", "-c", "echo $$; exec sleep 30") as process:
        assert int(process.stdout.readline()) == process.pid
        process.terminate()
        assert process.wait(10) == -signal.SIGTERM


@pytest.mark.parametrize(
    ("launcher", "env"),
    [
        ("Open MPI", {"OMPI_COMM_WORLD_LOCAL_RANK": "2", "OMPI_COMM_WORLD_LOCAL_SIZE": "4"}),
        ("MPICH", {"MPI_LOCALRANKID": "2", "MPI_LOCALNRANKS": "4"}),
        (
            "Slurm",
            {"SLURM_LOCALID": "2", "SLURM_NODEID": "2", "SLURM_STEP_TASKS_PER_NODE": "8(x2),4"},
        ),
        ("torchrun", {"LOCAL_RANK": "2", "LOCAL_WORLD_SIZE": "4", "SLURM_LOCALID": "0"}),
    ],
)
def test_a_rank_gets_its_share(gpudyno, launcher, env):
    found = gpudyno.result("place", "--device", "cpu", env=TWO_SOCKETS | env)
    assert (found["launcher"], found["local_rank"]) == (launcher, 2)
    assert found["placements"][0]["numactl"] == "numactl --physcpubind=8-11 --membind=1 PROGRAM"


def test_ranks_take_the_gpus_in_turn(gpudyno, card):
    cards = ["place", "--device", "cpu", "--device", card]
    for rank, expected in enumerate(["cpu", card, "cpu"]):
        env = {"LOCAL_RANK": str(rank), "LOCAL_WORLD_SIZE": "3"}
        assert gpudyno.result(*cards, env=env)["placements"][0]["device"] == expected


def test_the_shell_of_a_batch_job_is_no_rank(gpudyno):
    env = {"ENVIRONMENT": "BATCH", "SLURM_LOCALID": "0", "SLURM_TASKS_PER_NODE": "8"}
    found = gpudyno.result("place", "--device", "cpu", env=TWO_SOCKETS | env)
    assert found["placements"][0]["cpus"] == list(range(16))


def test_a_command_sees_only_its_gpu_except_under_torchrun(gpudyno, devices):
    uuid = next((found["uuid"] for found in devices if found["id"] == "cuda:0"), None)
    if uuid is None:
        pytest.skip("this machine has no cuda:0")
    show = ["place", "--", "printenv", "CUDA_VISIBLE_DEVICES"]
    assert gpudyno(*show).stdout.strip() == uuid
    assert gpudyno(*show, env={"LOCAL_RANK": "0"}).stdout.strip() == os.getenv(
        "CUDA_VISIBLE_DEVICES", ""
    )


def test_it_uses_what_the_group_measured(gpudyno, card, open_page):
    done = gpudyno(
        "run", "cores", "--quick", "--device", card, "--json", "r.json", "--html", "r.html"
    )
    assert "Round trip from each core" in done.stdout or len(ALLOWED) == 1
    result = json.loads((gpudyno.folder / "r.json").read_text())
    cores = result["hosts"][0]["topology"]["cores"]
    assert {one["status"] for one in result["measurements"]} == {"ok"}
    if len(ALLOWED) == result["hosts"][0]["topology"]["threads"] and cores > 1:
        assert len(result["measurements"]) == 6 * cores
        assert open_page("r.html").locator(".core-map td").count() == cores

    place = ["place", "--device", card, "--from", "r.json"]
    assert gpudyno.result(*place)["placements"][0]["source"] == "result"
    result["hosts"][0]["topology"]["threads"] -= 1
    (gpudyno.folder / "r.json").write_text(json.dumps(result))
    elsewhere = gpudyno.result(*place)
    assert elsewhere["placements"][0]["source"] == "topology"
    assert "The saved result saw" in elsewhere["placements"][0]["reason"]
    assert "would overwrite" in gpudyno(*place, "--json", "r.json").stderr


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["--"], {}, "no command follows"),
        (["--from", "missing.json"], {}, "missing.json"),
        ([], {"LOCAL_RANK": "one"}, "LOCAL_RANK is 'one'"),
        ([], {"MPI_LOCALRANKID": "4", "MPI_LOCALNRANKS": "4"}, "only 4 ranks"),
    ],
)
def test_bad_usage(gpudyno, arguments, env, cause):
    done = gpudyno("place", "--device", "cpu", *arguments, env=env)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr

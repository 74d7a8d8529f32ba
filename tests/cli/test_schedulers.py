"""The hooks of examples/hooks, and launchers. Slurm is real, with one node on the loopback."""

import json
import os
import pty
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
from program import BUILD, ROOT, standing_in

HOOKS = ROOT / "examples/hooks"
FAULT_LINE = "fail: reset [remap-pending] cuda:3 0000:c3:00.0 SN 1650000000103"


@pytest.fixture(autouse=True)
def _no_real_gpu(devices):
    if any(one["id"].startswith("cuda") for one in devices):
        pytest.skip("the stand-in node would lack this machine's GPU")


def node(settings=""):
    return standing_in("nvml", STAND_IN_NVML=f"{settings} gpus=8", GPUDYNO=str(BUILD / "gpudyno"))


@pytest.mark.parametrize(("settings", "status"), [("", 0), ("3:pending=1", 1), ("init=9", 2)])
def test_node_problem_detector_gets_its_three_statuses(settings, status):
    (rule,) = json.loads((HOOKS / "node-problem-detector.json").read_text())["rules"]
    command = [HOOKS / os.path.basename(rule["path"]), *(rule["args"] if status < 2 else [])]
    done = subprocess.run(command, env=os.environ | node(settings), capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("\n")) == (status, 1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(holds):
    end = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < end
        time.sleep(0.1)


class Slurm:
    """Its hooks see a stand-in node with the settings in the file `settings`."""

    def __init__(self, folder, stack, hook, option):
        self.folder = folder
        self.env = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
        self.set_node("")
        exports = node() | {"SLURM_CONF": folder / "slurm.conf"}
        lines = [f"export {name}='{value}'" for name, value in exports.items()]
        lines += [f'export STAND_IN_NVML="$(/bin/cat {folder}/settings) gpus=8"']
        lines += [f"{HOOKS / hook}; status=$?; echo >>{folder}/calls; exit $status"]
        (folder / "hook").write_text("\n".join(["#!/bin/sh", *lines, ""]))
        (folder / "hook").chmod(0o755)
        (folder / "slurm.conf").write_text(
            f"""ClusterName=test
SlurmctldHost={socket.gethostname().split(".")[0]}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
HealthCheckInterval=1
{option}={folder}/hook
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=n1 Default=YES
"""
        )
        (folder / "key").write_bytes(os.urandom(128))
        files = [f"--{name}-file={folder}/{name}" for name in ("key", "pid", "seed")]
        self.start(stack, "munged", "-F", "-f", f"--socket={folder}/munge", *files)
        wait_for((folder / "munge").exists)
        self.start(stack, "slurmctld", "-D", "-c")
        self.start(stack, "slurmd", "-D", "-N", "n1")
        wait_for(lambda: self.state().startswith("idle "))

    def start(self, stack, *command):
        log = stack.enter_context((self.folder / f"{command[0]}.log").open("w"))
        daemon = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        stack.enter_context(daemon)
        stack.callback(daemon.kill)

    def set_node(self, settings):
        (self.folder / "settings").write_text(settings)

    def calls(self):
        calls = self.folder / "calls"
        return len(calls.read_text()) if calls.exists() else 0

    def run(self, *command, **options):
        options = {"capture_output": True, "env": self.env} | options
        return subprocess.run(command, cwd=self.folder, text=True, timeout=60, **options)

    def state(self):
        return self.run("sinfo", "-h", "-o", "%t %E").stdout.strip()


@pytest.fixture
def slurm(tmp_path):
    if os.getuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "srun", "munged"])):
        pytest.skip("this needs root, slurm-wlm and munge")
    if "sanitize" in BUILD.name:
        pytest.skip("the plain build's tests cover it")
    with ExitStack() as stack:
        yield lambda hook, option: Slurm(tmp_path, stack, hook, option)


def test_the_health_check_drains_only_a_failing_node(slurm):
    cluster = slurm("slurm-health-check.sh", "HealthCheckProgram")
    wait_for(lambda: cluster.calls() >= 2)
    assert cluster.state() == "idle none"
    cluster.set_node("3:pending=1")
    wait_for(lambda: cluster.state().startswith("drain"))
    assert cluster.state() == f"drain gpudyno {FAULT_LINE}"


def test_tasks_run_behind_the_prolog_until_the_node_fails(slurm):
    cluster = slurm("slurm-prolog.sh", "Prolog")
    program = str(BUILD / "gpudyno")
    measure = [program, "run", "arithmetic.fma", "--quick", "--device", "cpu", "--brief"]
    assert cluster.run("srun", *measure).stdout == "pass: 0 GPUs\n"

    env = cluster.env | node()
    done = cluster.run("srun", "-n2", "--mpi=pmi2", program, "health", "--brief", env=env)
    assert done.returncode == 0, done.stderr
    assert "pass: 8 GPUs" in done.stdout

    alone = f"{program} health --json alone.json; srun --overlap -n2 {program} health --json x 2>x"
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "capture_output": False}
    cluster.run(
        "srun", "-n4", "--pty", "bash", "-c", f"[ -t 0 ] || exit 0; {alone}", env=env, **terminal
    )
    os.close(ours), os.close(theirs)
    assert len(json.loads((cluster.folder / "alone.json").read_text())["devices"]) == 8
    assert "every task would write 'x'" in (cluster.folder / "x").read_text()

    cluster.set_node("3:pending=1")
    cluster.run("sbatch", "--wrap", "touch ran")
    wait_for(lambda: cluster.state().startswith(("drain", "drng")))
    assert cluster.state().endswith(f" gpudyno {FAULT_LINE}")
    assert not (cluster.folder / "ran").exists()


def test_the_guides_batch_script_fails_a_node_without_gpus(slurm):
    guide = (ROOT / "docs/guides/cluster.md").read_text()
    script = guide[guide.index("#!/bin/sh") :].split("```")[0]
    one_small_node = {
        "--nodes=64": "--nodes=1",
        " --gpus-per-node=8": "",
        "hosts=64": "hosts=1",
        "--json run.json": "run arithmetic.fma --quick --json run.json",
        "10m": "1s",
    }
    for large, small in one_small_node.items():
        assert large in script
        script = script.replace(large, small)
    cluster = slurm("slurm-prolog.sh", "Prolog")
    env = cluster.env | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    done = cluster.run("sbatch", "--wait", "--output=log", input=script, env=env)
    log = (cluster.folder / "log").read_text()
    assert done.returncode == 1, log
    assert "fault: missing-cards" in log
    assert (cluster.folder / "acceptance-1/acceptance.html").exists()


@pytest.mark.parametrize(
    ("variables", "file"),
    [
        ("SLURM_LOCALID=0 SLURM_STEP_ID=0 SLURM_NTASKS=4 SLURM_PTY_PORT=4000", None),
        ("SLURM_LOCALID=0 SLURM_STEP_ID=0 SLURM_NTASKS=4", "h.json"),
        ("PALS_LOCAL_RANKID=0 PALS_RANKID=0", "h.json"),
        ("PALS_LOCAL_RANKID=2 PALS_LOCAL_SIZE=4", "h.2.json"),
        ("FLUX_TASK_LOCAL_ID=0 FLUX_JOB_SIZE=1", None),
        ("FLUX_TASK_LOCAL_ID=1 FLUX_JOB_SIZE=2 SLURM_LOCALID=0 SLURM_STEP_ID=0", "h.1.json"),
    ],
)
def test_a_task_knows_whether_it_is_alone(gpudyno, variables, file):
    env = node() | {"GPUDYNO_HOST": "h"} | dict(one.split("=") for one in variables.split())
    assert gpudyno("health", "--json", "all.json", env=env).returncode == (2 if file else 0)
    gpudyno("health", "--json", "{host}.json", env=env)
    assert (gpudyno.folder / (file or "h.json")).exists()


def test_error_802_names_the_fabric_manager(gpudyno):
    env = standing_in("driver", STAND_IN_VERSION="99000", STAND_IN_STATUS="802")
    said = gpudyno("devices", env=env).stdout
    if "without CUDA" in said:
        pytest.skip("this build has no CUDA")
    assert "nvidia-fabricmanager" in said
    assert "reboot" not in said

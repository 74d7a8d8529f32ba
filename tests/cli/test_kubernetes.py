"""examples/kubernetes against the schemas of Kubernetes, and its commands outside a cluster."""

import os
import signal
import subprocess
import time

import pytest
from program import BUILD, ROOT, standing_in

yaml = pytest.importorskip("yaml")
schemas = pytest.importorskip("kubernetes_validate.utils")
JOB, DAEMON_SET = "node-check-job.yaml", "health-daemonset.yaml"
POD_FIELDS = {"spec.nodeName": "gpu-node-7"}


def manifest(name):
    return yaml.safe_load((ROOT / "examples/kubernetes" / name).read_text())


def container(resource):
    return resource["spec"]["template"]["spec"]["containers"][0]


def environment(one, programs=BUILD):
    given = {
        variable["name"]: variable.get("value")
        or POD_FIELDS[variable["valueFrom"]["fieldRef"]["fieldPath"]]
        for variable in one["env"]
    }
    return os.environ | given | {"PATH": f"{programs}:{os.environ['PATH']}"}


@pytest.mark.parametrize("name", [JOB, DAEMON_SET])
@pytest.mark.parametrize("release", [0, -1], ids=["oldest", "newest"])
def test_the_schemas_accept_it_but_not_a_misspelt_key(name, release):
    resource, version = manifest(name), schemas.all_versions()[release]
    schemas.validate(resource, version, strict=True)
    container(resource)["securityContext"]["readOnlyRootFileSystem"] = True
    with pytest.raises(schemas.ValidationError, match="readOnlyRootFileSystem"):
        schemas.validate(resource, version, strict=True)


@pytest.mark.parametrize("name", [JOB, DAEMON_SET])
def test_the_image_is_of_this_version(gpudyno, name):
    version = gpudyno("--version").stdout.split()[1]
    assert container(manifest(name))["image"].endswith(f"/gpudyno:{version}")


def test_the_job_names_its_node_and_expects_the_gpus_that_it_asks_for():
    one = container(manifest(JOB))
    assert environment(one)["GPUDYNO_HOST"] == "gpu-node-7"
    assert int(environment(one)["GPUS"]) == one["resources"]["limits"]["nvidia.com/gpu"]


@pytest.mark.parametrize(
    ("failing", "called"), [("", ["run", "burn"]), ("run", ["run"]), ("burn", ["run", "burn"])]
)
def test_the_job_passes_only_if_both_commands_do(tmp_path, failing, called):
    # With a file that cannot be written, gpudyno reads every option and then measures nothing.
    (tmp_path / "gpudyno").write_text(f"""#!/bin/sh
        "{BUILD}/gpudyno" "$@" --json /nowhere/a.json 2>&1 | grep -q /nowhere || exit 2
        echo "$1"
        [ "$1" != "{failing}" ]""")
    (tmp_path / "gpudyno").chmod(0o755)
    one = container(manifest(JOB))
    done = subprocess.run(
        one["command"], env=environment(one, tmp_path), capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.split()) == (int(bool(failing)), called)


@pytest.mark.parametrize(("gpus", "verdict"), [(8, "pass"), (7, "fail")])
def test_the_health_pod_is_ready_unless_its_node_has_a_fault(tmp_path, devices, gpus, verdict):
    if any(found["id"].startswith("cuda") for found in devices):
        pytest.skip("the stand-in node would lack this machine's GPU")
    one = container(manifest(DAEMON_SET))
    env = environment(one) | standing_in("nvml", STAND_IN_NVML=f"gpus={gpus}")
    status = tmp_path / "status"
    with subprocess.Popen(
        one["command"], cwd=tmp_path, env=env, stdout=subprocess.PIPE, start_new_session=True
    ) as pod:
        try:
            deadline = time.monotonic() + 30
            while not (status.exists() and status.read_text()) and time.monotonic() < deadline:
                time.sleep(0.05)
            probe = subprocess.run(one["readinessProbe"]["exec"]["command"], cwd=tmp_path)
        finally:
            os.killpg(pod.pid, signal.SIGKILL)
        assert pod.stdout.read().decode().startswith(f"{verdict}: ")
    assert (probe.returncode == 0) == (verdict == "pass")
    metrics = (tmp_path / "gpudyno.prom").read_text()
    assert f'verdict="{verdict}"}} 1' in metrics
    assert 'host="gpu-node-7"' in metrics

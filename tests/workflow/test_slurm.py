"""Both branches on a real one-node SLURM, logging to a real MLflow server.

Needs root and Debian's slurm-wlm, munge and iproute2. `./run test-slurm` gives it private network,
mount and process namespaces, so nothing is reachable from outside and nothing outlives it.
"""

import os
import socket
import subprocess
import time

import pytest

from fluxplex.workflow.tracking.address import ENVIRONMENT

SERVER = "http://127.0.0.1:5000"
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MinJobAge=43200
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000 Gres=gpu:1
PartitionName=all Nodes=ALL Default=YES
"""


def shell(command):
    return subprocess.run(command, shell=True, check=True, text=True, stdout=subprocess.PIPE).stdout


def wait_until(ready):
    deadline = time.monotonic() + 120
    while not ready():
        assert time.monotonic() < deadline
        time.sleep(1)


def server_listens():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", 5000)) == 0


@pytest.fixture
def cluster(tmp_path_factory):
    assert os.getpid() == 1, "run this through ./run test-slurm"
    folder = tmp_path_factory.mktemp("slurm")
    host = socket.gethostname().split(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder))
    (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\n")  # only to be counted
    shell("ip link set lo up && ip address add 127.0.0.2/8 dev lo")
    shell(f"mount --bind {folder} /etc/slurm && mungekey --create --keyfile {folder}/key")
    files = " ".join(f"--{name}-file {folder}/{name}" for name in ("key", "pid", "log", "seed"))
    shell(f"munged --force --socket {folder}/munge.socket {files} && slurmctld && slurmd")
    server = subprocess.Popen(
        ["mlflow", "server", "--host", "127.0.0.1", "--workers", "1"],
        cwd=folder,
        env=os.environ | ENVIRONMENT | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
    )
    wait_until(lambda: "idle" in shell("sinfo") and server_listens())
    yield
    server.terminate()


@pytest.mark.slurm
def test_both_branches_run_under_the_slurm_profile(cluster, study):
    study.config |= {"mlflow": {"tracking_uri": SERVER}, "shard_mb": 1}
    study.cores = []
    results = ["cnn_n12", "fluid_digits", "network_example"]
    study.run(
        *(f"results/{name}" for name in results),
        *("--profile", study.root / "profiles/slurm"),
        *("--slurm-status-command", "squeue"),  # this cluster has no accounting database
        *("--slurm-init-seconds-before-status-checks", "5"),
    )
    runs = study.runs(SERVER)
    assert sorted(run.info.run_name for run in runs) == results
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert not (study.folder / "mlflow.db").exists()
    jobs = shell("squeue --states all --noheader --format '%T %k %b'").splitlines()
    assert len(jobs) > 10 and all(job.startswith("COMPLETED") for job in jobs)
    described = shell("scontrol show job --oneliner").splitlines()
    assert any(
        "rule_train" in job and "gres:gpu" in job and "CPUs/Task=4" in job for job in described
    )

"""A real Slurm of two nodes on loopback, in a folder of its own and without cgroups. It needs root."""

import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import wait_until

CONFIG = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
GresTypes=gpu
MailProg=/bin/true
MessageTimeout=3
KillWait=2
ReturnToService=2
NodeName=node1 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=2 RealMemory=10000
NodeName=node2 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=2 RealMemory=10000 Gres=gpu:1
PartitionName=cpu Nodes=node1,node2 Default=YES PriorityTier=1
PartitionName=gpu Nodes=node2 PriorityTier=1
PartitionName=urgent Nodes=node1,node2 PriorityTier=9
"""


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.folder, self.daemons = folder, {}
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}

    def call(self, *argv):
        return subprocess.run(argv, env={**os.environ, **self.env}, capture_output=True, text=True, check=False).stdout

    def start(self, name, *argv):
        self.daemons[name] = subprocess.Popen(argv, env={**os.environ, **self.env}, stderr=subprocess.DEVNULL)

    def stop(self, name):
        self.daemons[name].terminate()
        self.daemons.pop(name).wait(60)

    def start_controller(self):
        self.start("controller", "slurmctld", "-D")

    def wait_until_idle(self):
        wait_until(
            lambda: self.call("sinfo", "-hN", "-pcpu", "-o%t").split() == ["idle", "idle"] and not self.jobs(), 90
        )

    def jobs(self, state="PD,R,CG"):
        return self.call("squeue", "-h", "-o%i", f"--states={state}").split()


@contextlib.contextmanager
def running():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as top:
        folder = Path(top)
        folder.chmod(0o755)
        host, ports = socket.gethostname().split(".")[0], [free_port() for _ in range(3)]
        (folder / "slurm.conf").write_text(CONFIG.format(folder=folder, host=host, ports=ports))
        (folder / "gres.conf").write_text("NodeName=node2 Name=gpu File=/dev/null\n")
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        cluster = Cluster(folder)
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "log", "seed")]
        try:
            cluster.start("munge", "munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
            wait_until((folder / "munge.socket").exists)
            cluster.start_controller()
            cluster.start("node1", "slurmd", "-D", "-N", "node1")
            # To the second node /mnt is its own, as a folder that isn't shared.
            cluster.start("node2", "unshare", "-m", "sh", "-c", "mount -t tmpfs none /mnt && exec slurmd -D -N node2")
            cluster.wait_until_idle()
            yield cluster
        finally:
            cluster.call("scancel", "--user=root")
            for name in reversed(list(cluster.daemons)):
                cluster.stop(name)

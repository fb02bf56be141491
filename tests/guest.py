"""A Debian guest with systemd and cgroup v2, under qemu's software emulation. Building it needs root."""

import shutil
import subprocess
from pathlib import Path

from harness import BUILD, ROOT

FOLDER = ROOT / "build/guest"
PACKAGES = "systemd-sysv,libpam-systemd,dbus-user-session,linux-image-cloud-amd64,python3-pytest"
UNIT = """[Unit]
After=multi-user.target
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
Environment=PYTHONPATH=/tests PTXWATCH_BUILD=/usr/bin
ExecStartPre=dpkg -i /ptxwatch.deb
ExecStart=python3 -m pytest -v --tb=short --color=no /tests/in_guest.py
StandardOutput=file:/dev/ttyS1
[Install]
WantedBy=multi-user.target
"""


def mirror():
    """The Debian archive that this machine uses."""
    listed = subprocess.check_output(["apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian"], text=True)
    return listed.split()[:1]


def build_root():
    root = FOLDER / "root"
    if not (FOLDER / "bootstrapped").exists():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root, *mirror()], check=True)
        install = ["apt-get", "install", "-y", "--no-install-recommends", *PACKAGES.split(",")]
        subprocess.run(["chroot", root, "env", "DEBIAN_FRONTEND=noninteractive", *install], check=True)
        for name, uid in (("alice", 1001), ("bob", 1002)):
            subprocess.run(["chroot", root, "useradd", "-m", "-u", str(uid), name], check=True)
        (FOLDER / "bootstrapped").touch()
    return root


def run_tests():
    """Installs the package in a fresh guest, runs in_guest.py there, and gives what it printed."""
    root = build_root()
    shutil.copy(
        subprocess.check_output(["scripts/package", "deb", BUILD], cwd=ROOT, text=True).strip(), root / "ptxwatch.deb"
    )
    (root / "tests").mkdir(exist_ok=True)
    for path in ("harness.py", "systems/in_guest.py", "cases/hash_join_ptx/hash_join.ptx"):
        shutil.copy(ROOT / "tests" / path, root / "tests")
    shutil.copy(shutil.which("ptxas"), root / "usr/local/bin")
    (root / "etc/systemd/system/tests.service").write_text(UNIT)
    subprocess.run(["systemctl", "--root", root, "enable", "tests.service"], check=True)
    image, output = FOLDER / "disk", FOLDER / "output"
    subprocess.run(["mke2fs", "-qF", "-t", "ext4", "-d", root, image, "3G"], check=True)
    kernel, initrd = (max(Path(root, "boot").glob(pattern)) for pattern in ("vmlinuz-*", "initrd.img-*"))
    machine = ["-m", "2G", "-smp", "2", "-cpu", "max", "-nic", "none", "-display", "none", "-no-reboot"]
    boot = ["-kernel", kernel, "-initrd", initrd, "-append", "root=/dev/vda rw console=ttyS0 panic=-1"]
    devices = [
        "-drive",
        f"file={image},format=raw,if=virtio",
        "-serial",
        f"file:{FOLDER}/console",
        "-serial",
        f"file:{output}",
    ]
    subprocess.run(["qemu-system-x86_64", *machine, *boot, *devices], check=True, timeout=1800)
    image.unlink()
    return output.read_text()

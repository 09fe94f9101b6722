"""A real vault is left as it was."""

import shutil

from tests.benchmarks.bench import show
from tests.support.rig import Rig, snapshot
from tests.support.servers.site import Site


def run(bench):
    rig = Rig(bench.scratch / "real-vault")
    shutil.copytree(bench.data / "vault-kepano", rig.root)
    for folder in (rig.root, *filter(lambda path: path.is_dir(), rig.root.rglob("*"))):
        folder.chmod(0o755)
    before = snapshot(rig.root)
    with Site() as site:
        assert rig.command("add", site.serve("/a")).returncode == 0
    assert rig.command("run", "--once").returncode == 0
    after = snapshot(rig.root)
    changed = [file for file in before if after.get(file) != before[file]]
    show("files changed by init, add and run", f"{len(changed)} of {len(before)}")

"""The rig as the tests get it. Benchmarks use the plain one, whose starts cost what a user's do."""

import os

from tests.support import forks
from tests.support.guard import costly
from tests.support.rig import COMMAND, Rig


class ForkingRig(Rig):
    def command(self, *arguments, typed=None, seconds=300):
        if not forks.can_fork(os.environ):
            return super().command(*arguments, typed=typed, seconds=seconds)
        costly.note("process")
        line = [COMMAND, *map(str, arguments), "--vault", str(self.root)]
        return forks.run_command(line, typed, seconds)

"""Call the CLI in a fork of a process that has imported it already.

Most of a command's time goes on starting Python and on imports. A fork skips both, and still has
an environment, a folder, locks and caches of its own, which a call in the test's process lacks.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

from mesh.cli.main import main
from mesh.demo.stage import Result, Stage
from mesh.runtime import processes

_MESH = processes.command("mesh")
_run_in_new_process = Stage.run
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.preloaded_modules"])


def run(stage, argv, cwd, environ=None, stdin=""):
    """Stand in for `Stage.run`. Anything but this installation's ``mesh`` starts as usual."""
    environ = dict(environ or {})
    if argv[: len(_MESH)] != _MESH:
        return _run_in_new_process(stage, argv, cwd, environ, stdin)
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(stdin, encoding="utf-8")
        arguments = (argv[len(_MESH) :], cwd, stage.environ | environ, streams)
        fork = _forks.Process(target=_become_mesh, args=arguments)
        fork.start()
        fork.join()
        printed = [path.read_text(encoding="utf-8", errors="replace") for path in streams[1:]]
    return Result(fork.exitcode, *printed)


def _become_mesh(arguments, cwd, environ, streams):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0, encoding="utf-8", errors="surrogateescape", closefd=False)
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    sys.argv = ["mesh", *map(str, arguments)]
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environ)
    time.tzset()
    main()

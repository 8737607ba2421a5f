"""Start generators from a process that has imported them already.

Importing a generator takes longer than building a test's small site. Each build is still a real one
in a process of its own, which has not imported sitemap-ext.
"""

import atexit
import gc
import json
import os
import runpy
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from importlib import import_module
from pathlib import Path

GENERATORS = ("mkdocs", "sphinx")
_servers = {}


def can_run(module, env):
    """Tell whether a fork can run this. Python reads its own variables only when it starts."""
    needs_start = any(name.startswith(("PYTHON", "LC_", "LANG")) for name in env)
    is_main = threading.current_thread() is threading.main_thread()
    return sys.platform == "linux" and module in GENERATORS and is_main and not needs_start


def run_module(module, arguments, cwd, env):
    """Do what `python -m module arguments` does. Return the exit status and the output."""
    if module not in _servers:
        command = [sys.executable, "-P", __file__, module]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        _servers[module] = subprocess.Popen(command, **pipes, text=True, bufsize=1)
        atexit.register(_servers[module].communicate)
    with tempfile.NamedTemporaryFile() as log:
        print(json.dumps([arguments, cwd, env, log.name]), file=_servers[module].stdin)
        status = int(_servers[module].stdout.readline())
        return status, Path(log.name).read_text("utf-8", "replace")


def _preload(module):
    names = [
        "msgspec.inspect",
        "selectolax.lexbor",
        "yaml",
        "babel.dates",
        "pygments.lexers.python",
    ]
    if module == "mkdocs":
        names += ["mkdocs.__main__", "mkdocs.commands.build", "mkdocs.config.defaults"]
    else:
        names += ["sphinx.cmd.build", *import_module("sphinx.application").builtin_extensions]
        names += ["sphinx.search.en", "sphinxcontrib.htmlhelp", "sphinxcontrib.applehelp"]
    for name in names:
        import_module(name)
    gc.freeze()


def _become(module, arguments, cwd, env, log):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.path.insert(0, cwd)
    sys.argv = [module, *arguments]
    sys.modules.pop(f"{module}.__main__", None)
    status = 0
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        status = stop.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    if not isinstance(status, int):
        print(status)
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _serve(module):
    _preload(module)
    for line in sys.stdin:
        if not (child := os.fork()):
            _become(module, *json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1])

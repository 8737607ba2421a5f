"""Start generators from a process that has imported them already.

Importing a generator and compiling its theme take longer than building a test's small site. Each
build is still a real one in a process of its own.
"""

import atexit
import gc
import hashlib
import json
import marshal
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

#: For each generator, the modules that every one of its builds imports.
GENERATORS = {
    "mkdocs": (
        *("mkdocs.__main__", "mkdocs.commands.build", "mkdocs.config.defaults", "babel.dates"),
        *("markdown.extensions.fenced_code", "markdown.extensions.toc"),
        "mkdocs_sitemap_ext._plugin",
    ),
    "sphinx": (
        *("sphinx.cmd.build", "sphinx.search.en", "sphinxcontrib.htmlhelp"),
        *("sphinxcontrib.applehelp", "pygments.lexers.python", "sphinx_sitemap_ext"),
    ),
    "zensical": ("zensical.main",),
}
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
    for name in GENERATORS[module]:
        import_module(name)
    if module == "sphinx":
        for name in import_module("sphinx.application").builtin_extensions:
            import_module(name)
    gc.disable()


def _share_compiled_templates(directory):
    """Make Jinja compile each template once for all builds. That is half of a small build."""
    from jinja2 import Environment

    compile_template = Environment.compile

    def compile_once(self, source, name=None, filename=None, raw=False, defer_init=False):
        if raw or defer_init or not isinstance(source, str):
            return compile_template(self, source, name, filename, raw, defer_init)
        settings = {key: v for key, v in vars(self).items() if isinstance(v, str | bool)}
        names = [sorted(each) for each in (self.extensions, self.filters, self.tests)]
        key = ascii((type(self), settings, names, source, name, filename))
        file = Path(directory, hashlib.sha256(key.encode()).hexdigest())
        with suppress(FileNotFoundError, EOFError):
            return marshal.loads(file.read_bytes())
        code = compile_template(self, source, name, filename)
        file.write_bytes(marshal.dumps(code))
        return code

    Environment.compile = compile_once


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
    templates = tempfile.mkdtemp()
    _share_compiled_templates(templates)
    for line in sys.stdin:
        if not (child := os.fork()):
            _become(module, *json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    shutil.rmtree(templates)


if __name__ == "__main__":
    _serve(sys.argv[1])

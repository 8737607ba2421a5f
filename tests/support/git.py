"""Real repositories, with dates of the test's choosing."""

import os
import subprocess
from datetime import UTC, datetime


def git(folder, *arguments, day=None, authored=None, stdin=None):
    env = dict(os.environ)
    if day:
        env["GIT_COMMITTER_DATE"] = noon(day)
        env["GIT_AUTHOR_DATE"] = noon(authored or day)
    command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def noon(day):
    return f"{day}T12:00:00Z"


def commit(folder, day, authored=None):
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", day, day=day, authored=authored)
    return git(folder, "rev-parse", "HEAD")


def oracle(folder, path):
    """When a file's last change reached the branch, as git itself answers."""
    seconds = git(folder, "log", "-1", "--first-parent", "--format=%ct", "--", path)
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

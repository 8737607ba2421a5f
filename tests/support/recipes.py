"""Run the commands of the manual's recipes as they are written."""

import yaml

from tests.support.manual import blocks, manual
from tests.support.project import run

#: What GitHub Actions sets for a push, and for a pull request.
GITHUB_PUSH = {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "push"}
GITHUB_PULL_REQUEST = GITHUB_PUSH | {"GITHUB_EVENT_NAME": "pull_request"}


def recipe(page, heading, language="yaml", number=0):
    """Return a code block from a section of the manual."""
    return blocks(manual(page, heading), language)[number]


def workflow_commands(text):
    """Return the `run` steps of a GitHub workflow that has one job."""
    [job] = yaml.safe_load(text)["jobs"].values()
    return [step["run"] for step in job["steps"] if "run" in step]


def follow(commands, cwd, status=0, **env):
    """Run a recipe's commands, except those that install packages, and return what they print."""
    lines = "\n".join([commands] if isinstance(commands, str) else commands).splitlines()
    script = "\n".join(line for line in lines if not line.startswith("pip install"))
    return run("bash", "-ec", script, cwd=cwd, env=env, status=status)

"""Deploy versions with the real mike, into a local branch."""

from tests.support.project import run


def deploy(project, version, *aliases, kind="symlink"):
    project.commit(f"202{version[0]}-01-01")
    run("mike", "deploy", "-u", "--alias-type", kind, version, *aliases, cwd=project.root)


def check_out(project, folder, default=None):
    if default:
        run("mike", "set-default", default, cwd=project.root)
    project.git("clone", "-q", "-b", "gh-pages", project.root, folder)
    return folder

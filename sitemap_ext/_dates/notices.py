"""Why git gave no dates, and what to do about it on the service that runs the build."""

import os
from collections.abc import Mapping, Sequence

from sitemap_ext._dates.git.history import History
from sitemap_ext._messages import Message, count, notice

_UNSHALLOW = "git fetch --unshallow"
_SERVICES = {
    "GITHUB_ACTIONS": (
        "On GitHub Actions, give actions/checkout `fetch-depth: 0` (and `filter: blob:none` to "
        "keep it quick)"
    ),
    "GITLAB_CI": "On GitLab CI, set `GIT_DEPTH: 0` under the job's `variables`",
    "READTHEDOCS": (
        f"On Read the Docs, add `{_UNSHALLOW} || true` under `build.jobs.post_checkout` in "
        ".readthedocs.yaml"
    ),
    "CF_PAGES": f"On Cloudflare Pages, start the build command with `{_UNSHALLOW} &&`",
    "VERCEL": "On Vercel, set the environment variable `VERCEL_DEEP_CLONE=true`",
    "TF_BUILD": "On Azure Pipelines, give the `checkout` step `fetchDepth: 0`",
    "BITBUCKET_BUILD_NUMBER": "On Bitbucket Pipelines, set `depth: full` under `clone`",
    "TRAVIS": "On Travis CI, set `depth: false` under `git`",
}
_REMEDIES = {
    "no-repository": "Build from a git checkout",
    "no-commits": "Commit the pages",
    "no-git": "Install git",
    "git-failed": "Mend that and build again",
}


def _shallow_remedy() -> str:
    remedies = (remedy for variable, remedy in _SERVICES.items() if os.environ.get(variable))
    return next(remedies, f"Run `{_UNSHALLOW}` before the build")


def _undated(pages: int) -> str:
    return f"{count(pages, 'page')} {'has' if pages == 1 else 'have'} no date from git"


def history_notices(
    undated: Mapping[str, int], histories: Mapping[str, History], home: str | None
) -> list[Message]:
    """One notice for each kind of missing history. `undated` counts pages by that kind."""
    notices = []
    if pages := undated.get("shallow"):
        nested = [name for name, each in histories.items() if each.shallow and each.root != home]
        text = f"This is a shallow clone, so {_undated(pages)}. {_shallow_remedy()}"
        if nested:
            text += f", and run `{_UNSHALLOW}` in {', '.join(nested)}"
        if not any(each.fetch_failure for each in histories.values()):
            text += "; or set git_fetch_history to true"
        notices.append(notice("shallow-clone", text + "."))
    causes = dict(each.failure for each in histories.values() if each.failure)
    blocked = undated.get("failed", 0)
    if home is None and undated.get("outside"):
        causes["no-repository"] = "the sources are not in a git repository"
        blocked += undated["outside"]
    for code, cause in causes.items() if blocked else ():
        text = (
            f"{_undated(blocked)}: {cause.rstrip('.')}. "
            f"{_REMEDIES[code]}, or take git out of the lastmod option."
        )
        notices.append(notice(code, text))
    return notices


def other_messages(histories: Sequence[History], ignored: Sequence[str]) -> list[Message]:
    messages = []
    if failure := next((each.fetch_failure for each in histories if each.fetch_failure), None):
        text = f"git_fetch_history could not complete the clone: {failure}. {_shallow_remedy()}."
        messages.append(notice("fetch-failed", text))
    known = [oid for each in histories for oid in each.ignored_hashes]
    unknown = [name for name in ignored if not any(oid.startswith(name.lower()) for oid in known)]
    if unknown and histories and not any(each.shallow or each.failure for each in histories):
        text = (
            f"git_ignore_commits names commits that are not in this clone: {', '.join(unknown)}. "
            "Correct or remove them."
        )
        messages.append(notice("unknown-commit", text))
    return messages

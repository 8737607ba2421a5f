"""The services that build and publish documentation."""

import os

from sitemap_ext._protocol.urls import origin_of

#: The variables in which a platform gives the URL that it will publish the site at.
URL_VARIABLES = ("READTHEDOCS_CANONICAL_URL", "CI_PAGES_URL")

UNSHALLOW = "git fetch --unshallow"
#: By a variable that each service sets: how to get the whole history there.
_FULL_CLONE = {
    "GITHUB_ACTIONS": (
        "On GitHub Actions, give actions/checkout `fetch-depth: 0` (and `filter: blob:none` to "
        "keep it quick)"
    ),
    "GITLAB_CI": "On GitLab CI, set `GIT_DEPTH: 0` under the job's `variables`",
    "READTHEDOCS": (
        f"On Read the Docs, add `{UNSHALLOW} || true` under `build.jobs.post_checkout` in "
        ".readthedocs.yaml"
    ),
    "CF_PAGES": f"On Cloudflare Pages, start the build command with `{UNSHALLOW} &&`",
    "VERCEL": "On Vercel, set the environment variable `VERCEL_DEEP_CLONE=true`",
    "TF_BUILD": "On Azure Pipelines, give the `checkout` step `fetchDepth: 0`",
    "BITBUCKET_BUILD_NUMBER": "On Bitbucket Pipelines, set `depth: full` under `clone`",
    "TRAVIS": "On Travis CI, set `depth: false` under `git`",
}


def full_clone_advice() -> str:
    """Say how to get the whole git history on the service that runs this build."""
    advice = (text for variable, text in _FULL_CLONE.items() if os.environ.get(variable))
    return next(advice, f"Run `{UNSHALLOW}` before the build")


def on_read_the_docs() -> bool:
    return os.environ.get("READTHEDOCS", "").lower() == "true"


def reaches_crawlers(site_url: str) -> bool:
    """Tell whether a robots.txt in the site's own directory is served at the root of its host."""
    origin = origin_of(site_url)
    # Read the Docs serves a project's file at the root, but not that of a subproject.
    is_subproject = site_url.startswith(f"{origin}projects/")
    return site_url == origin or (on_read_the_docs() and not is_subproject)

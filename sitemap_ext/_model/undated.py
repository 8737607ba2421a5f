"""The reasons why a listed page has no date."""

from sitemap_ext._model.reason import Reason


class Undated(Reason):
    """Each member is a key, a label for the summary line, an explanation and a fix."""

    UNSET = (
        "unset",
        "not set",
        "no source in the lastmod option gave one",
        "Add git to the lastmod option, or set lastmod in the page's front matter.",
    )
    GENERATED = (
        "generated",
        "without a source",
        "no source of it is known in the repository",
        "Name the files that the page is made from in depends_on.",
    )
    OUTSIDE = (
        "outside",
        "outside git",
        "its source is not in a git repository",
        "Build from a git checkout that holds the source.",
    )
    UNTRACKED = (
        "untracked",
        "untracked",
        "its source is not committed",
        "Commit the source, or name the files that it is made from in depends_on.",
    )
    MODIFIED = (
        "modified",
        "uncommitted",
        "uncommitted changes",
        "Commit the changes.",
    )
    FUTURE = (
        "future",
        "committed in the future",
        "its last commit is dated in the future",
        "Correct the clock of the machine that made the commit, or of this one.",
    )
    SHALLOW = (
        "shallow",
        "older than the shallow clone",
        "older than this shallow clone reaches",
        "Fetch the history before the build, or set git_fetch_history to true.",
    )
    FAILED = (
        "failed",
        "after a git error",
        "git could not read the history",
        "Fix the git error in the log and rebuild.",
    )

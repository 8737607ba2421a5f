"""Explain why git gave no dates, and how to fix it."""

from collections import Counter
from collections.abc import Sequence

from sitemap_ext._dates.git.history import History
from sitemap_ext._dates.inputs import InputFinder
from sitemap_ext._generators.services import UNSHALLOW, full_clone_advice
from sitemap_ext._messages import Message, count, notice
from sitemap_ext._model import Undated

#: These are normal for a few pages. They get a notice when most pages have no date.
_CAUSES_IN_FILES = {
    Undated.OUTSIDE: ("no-repository", "the sources are not in a git repository"),
    Undated.UNTRACKED: ("untracked", "the sources are not tracked by git"),
    Undated.MODIFIED: ("uncommitted", "the files have uncommitted changes"),
    Undated.FUTURE: ("future-commit", "the last commit is dated in the future"),
}


def _no_date(pages: int) -> str:
    return f"{count(pages, 'page')} {'has' if pages == 1 else 'have'} no date from git"


def history_notices(
    reasons: Counter[Undated], histories: Sequence[History], finder: InputFinder
) -> list[Message]:
    """Give a notice for each way in which history is missing. `reasons` counts pages."""
    notices = []
    if pages := reasons[Undated.SHALLOW]:
        text = f"This is a shallow clone, so {_no_date(pages)}. {full_clone_advice()}"
        nested = [finder.name(h.root) for h in histories if h.shallow and h.root != finder.home]
        if nested:
            text += f", and run `{UNSHALLOW}` in {', '.join(nested)}"
        if not any(each.fetch_failure for each in histories):
            text += "; or set git_fetch_history to true"
        notices.append(notice("shallow-clone", text + "."))
    if pages := reasons[Undated.FAILED]:
        failures = {each.failure.code: each.failure for each in histories if each.failure}
        for code, cause, fix in failures.values():
            text = f"{_no_date(pages)}: {cause.rstrip('.')}. {fix}, or take git out of lastmod."
            notices.append(notice(code, text))
    if finder.home is None and reasons[Undated.OUTSIDE]:
        notices.append(_file_notice(Undated.OUTSIDE, reasons))
    return notices


def loss_notices(undated: Counter[Undated], pages: int) -> list[Message]:
    """Give a notice for each cause, if most of the pages that have a source have no date."""
    lost = sum(undated[each] for each in (*_CAUSES_IN_FILES, Undated.SHALLOW, Undated.FAILED))
    if 2 * lost <= pages - undated[Undated.GENERATED]:
        return []
    return [_file_notice(reason, undated) for reason in _CAUSES_IN_FILES if undated[reason]]


def _file_notice(reason: Undated, counts: Counter[Undated]) -> Message:
    code, cause = _CAUSES_IN_FILES[reason]
    return notice(code, f"{_no_date(counts[reason])}: {cause}. {reason.fix}")


def no_source_notices(undated: Counter[Undated], pages: int) -> list[Message]:
    """Give a notice if most pages have no source that could date them."""
    if 2 * undated[Undated.GENERATED] <= pages:
        return []
    text = f"{_no_date(undated[Undated.GENERATED])}: no committed source is known for them."
    return [notice("no-source", f"{text} {Undated.GENERATED.fix}")]


def option_notices(histories: Sequence[History], ignored: Sequence[str]) -> list[Message]:
    """Give a notice if `git_fetch_history` or `git_ignore_commits` could not do its job."""
    messages = []
    if failure := next((each.fetch_failure for each in histories if each.fetch_failure), None):
        text = f"git_fetch_history could not complete the clone: {failure}. {full_clone_advice()}."
        messages.append(notice("fetch-failed", text))
    read = [each for each in histories if each.ignored_hashes is not None]
    known = [oid for each in read for oid in each.ignored_hashes or ()]
    unknown = [name for name in ignored if not any(oid.startswith(name.lower()) for oid in known)]
    if unknown and read and not any(each.shallow or each.failure for each in histories):
        text = (
            f"git_ignore_commits names commits that are not in this clone: {', '.join(unknown)}. "
            "Correct or remove them."
        )
        messages.append(notice("unknown-commit", text))
    return messages

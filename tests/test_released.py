"""What release 0.1.0 promised and what it stored keep working.

`fixtures/release-0.1.0` was written by commit 7a92e3c and must never be regenerated.
"""

import json
import shutil

import pytest

from tests.support.git import commit
from tests.support.interface import interface
from tests.support.manual import ROOT, first_column, manual
from tests.support.output import URL, Output
from tests.support.project import Released, check, cli, write

RELEASE = ROOT / "tests/fixtures/release-0.1.0"
RELEASED = json.loads((RELEASE / "interface.json").read_text("utf-8"))
FLAGS = "--exclude hidden.html --extra-urls app/ --max-urls 2 --indexnow-key fixture-key-0001"


@pytest.mark.parametrize("name", RELEASED["names"])
def test_an_exported_name_keeps_its_arguments_in_their_order(name):
    released, current = RELEASED["names"][name], interface()["names"][name]
    assert [each.partition(" = ")[0] for each in current[: len(released)]] == [
        each.partition(" = ")[0] for each in released
    ]
    assert not [each for each in current[len(released) :] if each.endswith("= required")]


def test_flags_entry_points_and_message_codes_stay():
    current = interface()
    for command, flags in RELEASED["commands"].items():
        assert set(flags) <= set(current["commands"][command])
    assert set(RELEASED["entry_points"]) <= set(current["entry_points"])
    assert set(RELEASED["codes"]) <= first_column(manual("messages"))


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(RELEASE / "site", tmp_path / "site")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_check_reads_the_stored_record(stored):
    assert check(stored, status=0) == {}
    index = stored / "sitemap-index.xml"
    index.write_text(index.read_text().replace("sitemap-ext 1:", "something else:"))
    assert set(check(stored)) == {"dead-entry", "unlisted-page"}


def test_the_same_build_writes_the_same_bytes_and_the_same_report_keys(stored, tmp_path):
    report = tmp_path / "report.json"
    cli("build", stored, "--site-url", URL, *FLAGS.split(), "--report", report)
    assert contents(stored) == contents(RELEASE / "site")
    keys = list(json.loads(report.read_text())["pages"][0])
    assert keys[: len(RELEASED["page_keys"])] == RELEASED["page_keys"]


def test_a_later_build_removes_what_the_stored_record_names(stored):
    cli("build", stored, "--site-url", URL, "--robots", "false")
    pages = {"index.html", "guide.html", "hidden.html"}
    assert set(contents(stored)) == pages | {"robots.txt", "sitemap.xml", "sitemap-index.xml"}
    assert (stored / "robots.txt").read_text() == "User-agent: *\nAllow: /\n"


@pytest.mark.parametrize(
    "name", ["mkdocs", pytest.param("sphinx", marks=pytest.mark.sphinx), "build"]
)
def test_a_stored_manifest_keeps_every_date_but_that_of_an_edited_page(name, tmp_path):
    project = Released(name, tmp_path)
    stored = Output(project.deployed).days()
    (source,) = project.root.glob("docs/picture.*")
    write(source, source.read_text() + "\nMore.\n")
    commit(project.root, "2024-03-30")
    assert project.deploy().days() == stored | {"picture/": "2024-03-30"}

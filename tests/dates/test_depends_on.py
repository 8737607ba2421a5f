"""`depends_on`: files that the author says a page is made from."""

OLD, NEW = "2020-01-01", "2021-01-01"


def test_depends_on(project):
    project.page("guide/beside", sitemap={"depends_on": "table.csv"})
    project.page("pattern", sitemap={"depends_on": ["src/**/*.c"]})
    project.page("folder", sitemap={"depends_on": "/src"})
    project.file("src/deep/a.c", "1")
    project.commit(OLD)
    project.file("docs/guide/table.csv", "1")
    project.file("src/deep/a.c", "2")
    project.commit(NEW)
    project.file("src/b.h", "1")
    project.commit("2022-01-01")
    assert project.steady_days() == {
        "": OLD,
        "guide/beside/": NEW,
        "pattern/": NEW,
        "folder/": "2022-01-01",
    }
    project.page("typo", sitemap={"depends_on": "scr/"})
    assert f"typo{project.suffix}: scr/" in project.fail()

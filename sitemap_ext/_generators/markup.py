"""CSS selectors for the parts of a page, in the common themes."""

#: The first that matches is the main content. The narrowest comes first, because Material's and
#: PyData's <main> also hold their sidebars.
MAIN_CONTENT = (
    "article.md-content__inner",
    "article.bd-article",
    "[role=main]",
    "main",
    "article",
    "body",
)

#: The parts whose headings, images and videos are not the page's own.
NOT_MEDIA = (
    "nav, footer, body > header, noscript, .headerlink, .md-source-file, .md-author, .math, "
    ".sphinxsidebar"
)

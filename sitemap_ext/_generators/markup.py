"""How the common themes and plugins mark the parts of a page.

A change to anything that fingerprints use needs a new FINGERPRINT_VERSION in the manifest.
"""

import re

#: The first that matches is the main content. The narrowest comes first, because Material's and
#: PyData's <main> also hold their sidebars.
MAIN_CONTENT = (
    ".md-content__inner",
    "article.bd-article",
    "[role=main]",
    "main",
    "article",
    "body",
)

#: For the first of those selectors: how an element that matches is spelt in the HTML.
MAIN_CONTENT_CLUES = {
    MAIN_CONTENT[0]: (b"md-content__inner",),
    MAIN_CONTENT[1]: (b"bd-article",),
    MAIN_CONTENT[2]: (b'role="main"', b"role=main"),
}

#: The parts whose headings, images and videos are not the page's own.
NOT_MEDIA = (
    "nav, footer, body > header, noscript, .headerlink, .md-source-file, .md-author, .math, "
    ".sphinxsidebar"
)

_CODE = 'script:not([type^="math/"]), style, template, noscript'
_NAVIGATION = (
    "nav, body > header, footer:not(blockquote footer, figure footer), [role=navigation], "
    "[role=banner], [role=contentinfo], [role=search], div.contents.topic, div.toc, "
    ".sphinxsidebar, .headerlink, .prev-next-area"
)
_EDIT_LINKS = ".md-content__button, .editthispage, .edit-this-page, .viewcode-link, .md-feedback"
_DATE_FOOTERS = (
    ".md-source-file, .md-source-date, .git-revision-date-localized-plugin, .last-updated, "
    ".lastupdated"
)
_BUILD_DETAILS = ".sphx-glr-timing, .sphx-glr-signature, .todo-source, .linenos, .lineno"
#: The parts of the main content that a fingerprint leaves out.
NOT_CONTENT = ", ".join((_CODE, _NAVIGATION, _EDIT_LINKS, _DATE_FOOTERS, _BUILD_DETAILS))

#: Anchors that are numbered through a page, so that they shift when something else changes.
AUTOMATIC_FRAGMENT = re.compile(r"(?:id|index-|footnote-(?:reference-)?|__\w+?[-_])[\d_-]+")
#: Sphinx puts each download into a directory that is named after a hash of its source's path.
DOWNLOAD_DIRECTORY = re.compile(r"(?<=/_downloads)/[0-9a-f]{32}/")
#: The directory into which Sphinx copies the images of all pages.
COLLECTED_IMAGES = "_images"
#: Images that sphinx-gallery, matplotlib or a notebook draws anew in each build.
PLOTTED_IMAGE = re.compile(r"/(?:sphx_glr_[^/]*\Z|plot_directive/|jupyter_execute/)")
#: Their URLs hold the version of the emoji library.
EMOJI_IMAGE = re.compile(r"//[^/]*(?:jsdelivr|cdnjs|githubassets|maxcdn)\..*emoji")

_FACT = rb"""<span class="?md-source-file__fact"?>\s*<span\b(?:(?!</span>).)*</span>[^<]*</span>"""
#: What Material puts around a page's date, the widest first. A page without a date needs none.
DATE_WRAPPERS = (
    re.compile(rb'<aside class="?md-source-file"?>\s*%b\s*</aside>' % _FACT, re.S),
    re.compile(_FACT, re.S),
)

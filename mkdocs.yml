site_name: sitemap-ext
site_description: A sitemap that tells the truth, for MkDocs and Sphinx.
site_url: !ENV [SITE_URL, "https://docs.example.com/"]
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.instant, navigation.sections]
markdown_extensions:
  - attr_list
  - pymdownx.superfences
  - toc:
      permalink: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - sitemap-ext:
      images: true
      stylesheet: true
      page_dates: true
hooks: [scripts/manual_hook.py]
extra_css: [manual.css]
nav:
  - Getting started: index.md
  - Tasks:
      - dates-in-ci.md
      - deploy.md
      - last-deploy.md
      - page-dates.md
      - versions.md
      - pull-requests.md
      - pages.md
      - languages.md
      - extensions.md
      - git-date-plugins.md
      - sphinx-sitemap.md
      - upgrading.md
  - Reference:
      - options.md
      - dates.md
      - sources.md
      - files.md
      - manifest.md
      - report.md
      - messages.md
      - api.md
      - adapters.md
  - Commands:
      - command-line.md
      - commands/build.md
      - commands/check.md
      - commands/index.md
      - commands/diff.md
      - commands/submit.md
  - Inside:
      - benchmarks.md
      - architecture.md

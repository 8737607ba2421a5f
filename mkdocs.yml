site_name: sitemap-ext
site_description: A sitemap that tells the truth, for MkDocs and Sphinx.
site_url: !ENV [SITE_URL, "https://docs.example.com/"]
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.instant, navigation.sections]
markdown_extensions:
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
nav:
  - Getting started: index.md
  - Guides:
      - pages.md
      - dates.md
      - languages.md
      - extensions.md
      - deploy.md
      - sphinx-sitemap.md
  - Reference:
      - options.md
      - files.md
      - report.md
      - command-line.md
      - api.md
      - messages.md
  - Inside:
      - benchmarks.md
      - architecture.md

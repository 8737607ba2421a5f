"""The MkDocs plugin. Add `sitemap-ext` to `plugins` in mkdocs.yml; nothing here is imported."""

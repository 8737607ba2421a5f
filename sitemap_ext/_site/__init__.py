"""A built or live site: its files, its sitemaps and its redirects."""

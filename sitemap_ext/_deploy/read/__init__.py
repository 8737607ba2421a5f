"""Find and parse sitemaps, in a directory or on a live site."""

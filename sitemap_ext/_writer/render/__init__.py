"""Turn entries into the bytes of sitemaps and indexes."""

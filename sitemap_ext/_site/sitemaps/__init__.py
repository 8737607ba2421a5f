"""Read sitemaps, whichever tool wrote them."""

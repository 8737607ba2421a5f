"""The rules of the sitemap protocol, its extensions and robots.txt. Each stands here once."""

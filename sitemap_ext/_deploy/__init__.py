"""The deploy step: read any sitemap, then check, join, compare or submit it."""

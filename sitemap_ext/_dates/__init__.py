"""Find the date of each page."""

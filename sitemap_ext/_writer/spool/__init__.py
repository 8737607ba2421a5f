"""Validate entries and write them to temporary files."""

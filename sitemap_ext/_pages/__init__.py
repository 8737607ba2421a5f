"""Rendered pages to entries: reading, selecting, and what each entry carries."""

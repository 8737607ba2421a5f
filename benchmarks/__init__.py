"""The project beside its peers, on inputs made here. Run `python3 run.py bench`."""

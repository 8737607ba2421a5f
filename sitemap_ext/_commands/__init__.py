"""The commands that work on a finished site: `check`, `diff`, `index` and `submit`."""

"""One module for each plugin that knows something about where a page comes from.

Most read private attributes. The collector guards each call, so they need no checks of their own.
"""

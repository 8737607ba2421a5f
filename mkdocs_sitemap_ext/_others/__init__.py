"""One module for each plugin that knows something about where a page comes from.

Most of them take the plugin itself, read its private attributes, and raise if one is missing. The
collector guards each call, and a failure gives a notice with the plugin's name as it stands in
mkdocs.yml.
"""

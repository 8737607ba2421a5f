"""What other plugins know about where a page comes from.

Most of these functions take the plugin itself, read its private attributes, and raise if one is
missing. The collector guards each call, and a failure gives a notice with the plugin's name as it
stands in mkdocs.yml.
"""

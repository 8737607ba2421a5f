project = "Example"
html_baseurl = "https://docs.example.com/"
extensions = ["sphinx_sitemap_ext"]
# A real site sets "live". This one is not published, so it compares with its last build.
sitemap_previous = "../_build"

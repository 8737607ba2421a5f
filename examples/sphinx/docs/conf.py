project = "Example"
html_baseurl = "https://docs.example.com/"
extensions = ["sphinx_sitemap_ext"]
sitemap_previous = "live"
sitemap_page_dates = True

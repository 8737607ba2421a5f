site_name: Example
site_url: https://docs.example.com/
plugins:
  - search
  - sitemap-ext:
      # A real site sets "live". This one is not published, so it compares with its last build.
      previous: site

from sitemap_ext._cli import main

main(prog_name="sitemap-ext")

"""What the tests share: projects to build, sitemaps to read, and servers on loopback."""

"""The former home of `Staging`."""

from sitemap_ext._writer.staging import Staging as Staging

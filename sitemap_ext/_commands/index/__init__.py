"""The `index` command: a site that was assembled from several builds."""

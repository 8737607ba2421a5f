"""Read and edit the HTML of one page."""

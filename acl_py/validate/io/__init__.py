"""Configurations as JSON, and the files that hold them."""

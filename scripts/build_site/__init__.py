"""Build the static site: `python -m scripts.build_site [--output DIRECTORY]`."""

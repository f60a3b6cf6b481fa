"""Results as plain-text sentences and tables, for both the page and the command line."""

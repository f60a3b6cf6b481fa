"""The files that a user can download: tables, handouts, the offline page and a script."""

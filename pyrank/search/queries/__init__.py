"""One file for each kind of query."""

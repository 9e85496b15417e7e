"""The `mien` command: parse, call, print."""

"""One module per layout. Each has `read(path)`, which gives None if the layout is not its own."""

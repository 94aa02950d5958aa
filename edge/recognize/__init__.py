"""From views of a face to a name."""

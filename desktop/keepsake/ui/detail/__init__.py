"""The pane in which a memory explains itself."""

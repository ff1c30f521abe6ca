"""The check that all text passes before the model can recall it, and the queue behind it."""

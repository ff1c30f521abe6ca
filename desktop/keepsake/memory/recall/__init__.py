"""Finding the memories that bear on a question, with no call to the chat model."""

"""Getting the embedder, Ollama and a chat model, at first run and in Settings."""

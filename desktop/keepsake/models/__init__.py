"""Ollama and the embedder."""

"""Talking to Ollama, running it, and giving it models."""

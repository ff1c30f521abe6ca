"""Recall, learning, screening, upkeep and forgetting."""

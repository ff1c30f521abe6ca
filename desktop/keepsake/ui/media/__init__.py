"""Showing the pictures and playing the recordings that a vault keeps."""

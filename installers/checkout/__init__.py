"""Running Keepsake from a checkout. Standard library only: nothing is installed yet."""

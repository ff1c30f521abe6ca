"""Building installers. Runs inside the environment that bootstrap.py made."""

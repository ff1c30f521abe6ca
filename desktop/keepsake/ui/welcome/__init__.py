"""The screens before a vault is open, and the first run's last step."""

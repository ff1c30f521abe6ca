"""What the subcommands of `keepsake` do."""

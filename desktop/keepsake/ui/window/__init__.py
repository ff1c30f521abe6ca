"""The main window: its screens, menus, status bar and locking."""

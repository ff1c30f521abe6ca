"""The Documents panel."""

"""One search across everything."""

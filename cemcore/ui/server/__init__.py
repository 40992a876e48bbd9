"""The web server around the pages, and who gets through it."""

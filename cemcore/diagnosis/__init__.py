"""What the logs say beyond a grade."""

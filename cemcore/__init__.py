"""Grade the cement behind well casing, train classifiers on the grades, and learn from their errors."""

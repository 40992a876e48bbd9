"""The cross-case study: datasets, folds, workers and scores."""

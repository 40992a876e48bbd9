"""From grades to decisions: the top of cement, what each depth counts as, verdicts and passes."""

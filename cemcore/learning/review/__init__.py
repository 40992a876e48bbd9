"""What a run's results say: its errors, agreement with the experts, and what tags explain."""

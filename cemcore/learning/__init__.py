"""Features by the metre, the methods that grade them, the study that scores them, and the review of errors."""

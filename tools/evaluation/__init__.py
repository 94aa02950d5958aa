"""Accuracy and speed on the evaluation data, beside the baseline."""

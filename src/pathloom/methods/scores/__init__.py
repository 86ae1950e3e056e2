"""Scores of each set in each sample."""

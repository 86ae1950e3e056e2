"""Tests that need the expression matrix."""

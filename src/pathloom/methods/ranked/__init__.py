"""Tests on a ranking of all measured genes."""

"""Sorting by prefix reversals."""

"""Sliding tiles in a rectangle."""

"""Sudoku, from 4x4 to 16x16."""

"""The Tower of Hanoi, on three or four pegs."""

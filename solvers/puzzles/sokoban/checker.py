"""Plays a solution by the rules."""

_STEPS = {"l": -1, "r": 1, "u": -1j, "d": 1j}


def solves(rows: list[str], moves: str) -> bool:
    """Whether each move is legal, just the pushes are in capitals, and the boxes end on the goals."""
    signs = {complex(x, y): sign for y, row in enumerate(rows) for x, sign in enumerate(row)}
    floor = {square for square, sign in signs.items() if sign != "#"}
    boxes = {square for square in floor if signs[square] in "$*"}
    (player,) = (square for square in floor if signs[square] in "@+")
    for move in moves:
        player += _STEPS[move.lower()]
        if player not in floor or move.isupper() != (player in boxes):
            return False
        if move.isupper():
            beyond = player + _STEPS[move.lower()]
            if beyond not in floor or beyond in boxes:
                return False
            boxes ^= {player, beyond}
    return all(signs[box] in ".*+" for box in boxes)

"""Tells the lines of a till that are no products: postage, discounts and adjustments."""

import re

import numpy as np

from lockedroom.arrays import Flags
from mining.baskets.data import Baskets

_FEE = re.compile(r"(dotcom |amazon |bank |packing )?(postage|carriage|discount|manual|fee|charges?)", re.IGNORECASE)


def fees_among(baskets: Baskets) -> Flags:
    """Flag the items that are fees."""
    return np.array([bool(_FEE.fullmatch(name)) for name in baskets.items], bool)

"""Extends a data set by a further file: reads it as the first was read, and adds the lines that are new."""

import csv
import gzip
import io

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining import InvalidError
from mining.baskets.reading import ReadingOptions
from mining.spark import pieces
from mining.spark.locations import Location, list_files
from mining.spark.recipe import recipe_for_table

_CELLS = st.sampled_from(["a", "é b", '5" disk', '"x,y"', '"two\nlines"', '"\n\n""\n"', '""', ' "p,\r\nq"', ""])


def rows_in(text):
    return list(csv.reader(io.StringIO(text, newline=""), skipinitialspace=True))


@given(
    st.lists(st.lists(_CELLS, min_size=2, max_size=4), min_size=1, max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.booleans(),
    st.integers(8, 40),
)
def test_blocks_hold_the_rows_of_the_whole_file(tmp_path_factory, rows, line_end, encoding, is_packed, size):
    text = line_end.join(map(",".join, [["first", "row"], *rows]))
    path = tmp_path_factory.getbasetemp() / "cut.csv"
    path.write_bytes(gzip.compress(text.encode(encoding)) if is_packed else text.encode(encoding))
    (file,) = list_files(Location.parse(path))
    cut = pieces.text_ranges(file, size)
    if len(cut) > 1:
        cut = pieces.at_row_starts(file, [pieces.survey(piece, ",") for piece in cut])
    blocks = [block.decode() for piece in cut for _, block in pieces.text_blocks(piece, ",", size)]
    assert [row for block in blocks for row in rows_in(block)] == rows_in(text)
    assert max(map(len, blocks)) < 200 and (len(blocks) > 1 or len(text) < 150)


def test_only_notes_and_hidden_files_are_passed_over(tmp_path):
    for name in ("README.md", "LICENSE", "_SUCCESS", ".crc", "licensed_goods.csv", "readmes-sold.csv"):
        (tmp_path / name).write_text("a,b")
    assert [file.name for file in list_files(Location.parse(tmp_path))] == ["licensed_goods.csv", "readmes-sold.csv"]


def test_blocks_that_could_be_read_unlike_the_whole_are_refused():
    wide = recipe_for_table(pa.table({"tea": [1, 0], "egg": [1, 1]}), ReadingOptions(layout="wide"), "parquet")
    with pytest.raises(InvalidError, match="'jam', which the first file lacks"):
        wide.read_table(pa.table({"tea": [1], "egg": [0], "jam": [1]}), "2.parquet", described=False)

    lines = {"order": ["A", "A", "B"], "item": ["tea", "jam", "tea"]}
    long = recipe_for_table(
        pa.table({**lines, "quantity": ["1", "-2,5", "3"]}), ReadingOptions(returns="net"), "parquet"
    )
    with pytest.raises(InvalidError, match="Give decimal"):
        long.read_table(pa.table({**lines, "quantity": ["1,250", "1", "3"]}), "2.parquet", described=False)

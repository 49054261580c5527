import csv
import gzip
import io

from hypothesis import given
from hypothesis import strategies as st

from mining.spark import pieces
from mining.spark.locations import Location, list_files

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

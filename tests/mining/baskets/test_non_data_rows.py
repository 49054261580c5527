"""Titles, comments, units, totals and footers are no baskets, and baskets that look like them are kept."""

import pytest

from mining import read_baskets
from tests.errors import raises
from tests.mining.baskets.conftest import contents, read

SETS = [{"tea", "jam"}, {"tea"}, {"jam", "oil"}, {"tea", "oil"}]
HEADED = {
    "long": "order,item\n1,tea\n1,jam\n2,tea\n3,jam\n3,oil\n4,tea\n4,oil\n",
    "numbered": "Item 1,Item 2\ntea,jam\ntea\njam,oil\ntea,oil\n",
    "lists": 'items\n"tea,jam"\ntea\n"jam,oil"\n"tea,oil"\n',
    "one-hot": "tea,jam,oil\n1,1,0\n1,0,0\n0,1,1\n1,0,1\n",
    "one-hot with ids": "id,tea,jam,oil\nA,1,1,0\nB,1,0,0\nC,0,1,1\nD,1,0,1\n",
}
BARE = {"commas": "tea,jam\ntea\njam,oil\ntea,oil\n", "spaces": "tea jam\ntea\njam oil\ntea oil\n"}
COMMENTS = ["# Exported today\n", "#Exported by Ann\n#Source:till\n", "#\n## Sales\n#-----\n", "-- Query 7\n"]


def assert_left_out(text, kind, count):
    baskets = read(text)
    assert (contents(baskets), baskets.reading["dropped"]) == (SETS, {kind: count})


@pytest.mark.parametrize("table", HEADED | BARE)
@pytest.mark.parametrize("comment", COMMENTS)
def test_comments_above_the_data(table, comment):
    assert_left_out(comment + (HEADED | BARE)[table], "title_rows", comment.count("\n"))


@pytest.mark.parametrize("table", BARE)
def test_comments_among_baskets(table, either_parser):
    assert_left_out(BARE[table].replace("\ntea\n", "\ntea\n# Second day\n") + "# End\n", "comment_rows", 2)
    assert contents(read("tea,# 2 pencil\n# 2 pencil\n"))[1] == {"# 2 pencil"}


@pytest.mark.parametrize("table", HEADED)
@pytest.mark.parametrize("title", ["Sales report\n", "# Sales, by till, in May, as of today, all shops\n"])
def test_a_title_right_above_the_header(table, title):
    assert_left_out(title + HEADED[table], "title_rows", 1)


@pytest.mark.parametrize("table", ["long", "numbered", "one-hot with ids"])
@pytest.mark.parametrize("title", ["Report,Sales\n", "Sales report, May, Ashby\n", "Sales,,,Printed today\n"])
def test_a_title_of_several_cells(table, title):
    assert_left_out(title + HEADED[table], "title_rows", 1)


@pytest.mark.parametrize("table", HEADED)
@pytest.mark.parametrize("cell", ["-", "-----", "(none)", "[pcs]", "text", "kg"])
def test_units_under_the_header(table, cell, either_parser):
    header, body = HEADED[table].split("\n", 1)
    assert_left_out(f"{header}\n{','.join([cell] * len(header.split(',')))}\n{body}", "unit_rows", 1)


@pytest.mark.parametrize("table", HEADED | BARE)
@pytest.mark.parametrize(
    "footer", ["(4 rows)", "\r\n(4 rows affected)\r\n\r\n", "4 rows selected.\n", "Source: till\n"]
)
def test_a_footer(table, footer):
    assert_left_out((HEADED | BARE)[table] + footer, "footer_rows", 1)


def test_the_last_line_of_a_cell_is_no_footer():
    baskets = read('order,item,remark\n1,tea,\n1,jam,\n2,oil,"Paid\nNote: by card"\n')
    assert contents(baskets) == [{"tea", "jam"}, {"oil"}]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("#sun,#sea\n#sea\n#ski,#snow\n", {"#sun", "#sea"}),
        ("#sun\ntea,jam\ntea\n", {"#sun"}),
        ("#sun #sea\ntea jam\ntea\n", {"#sun", "#sea"}),
        ("#sun hat\n#ski boot\ntea jam\n#sea tea\n", {"#sun", "hat"}),
        ("#new york,tea\ntea,jam\njam\n", {"#new york", "tea"}),
        ("#10 envelopes\ntea,jam\ntea\n", {"#10 envelopes"}),
        ("#,Item 1,Item 2\n1,tea,jam\n2,tea\n", {"tea", "jam"}),
        ("# order,item\n1,tea\n1,jam\n2,tea\n", {"tea", "jam"}),
        ("order,item\n# 1,tea\n# 1,jam\n# 2,oil\n", {"tea", "jam"}),
        ("Item 1,Item 2\nstring,date\ntea,date\n", {"string", "date"}),
        ("Item 1,Item 2\ng,l\na,b\n", {"g", "l"}),
        ('items\n[tea]\n[jam]\n"[tea, jam]"\n', {"tea"}),
        ("tea,jam\n-,-\n1,1\n-,-\n1,-\n", set()),
        (",tea,jam\nAnn,NA,NA\nBo,1,1\nCy,0,1\n", set()),
        ("oil,tea,jam\nbook,ticket\ntea,book\njam\noil\n", {"oil", "tea", "jam"}),
    ],
)
def test_a_basket_that_looks_like_a_title_or_a_note_is_kept(text, first):
    assert contents(read(text))[0] == first


@pytest.mark.parametrize("table", BARE)
@pytest.mark.parametrize("title", ["Sales of last May\n", "Weekly baskets\n"])
def test_a_phrase_above_bare_baskets_is_a_title(table, title):
    assert_left_out(title + BARE[table], "title_rows", 1)
    assert len(read(title + BARE[table], header=False)) == 5


@pytest.mark.parametrize(
    "text",
    [
        "shop,tea,jam\nGrand Total,4,6\nN,1,2\nS,3,4\n",
        "shop,tea,jam,All\nN,1,2,3\nS,3,4,7\nAll,4,6,10\n",
        "Sum of Sales,Column Labels\nRow Labels,tea,jam,Grand Total\nN,1,2,3\nS,3,4,7\nGrand Total,4,6,10\n",
        "shop;tea;jam\nN;1;2\nS;3;4\nGesamtergebnis;4;6\n",
        "shop,item,sales\nN,tea,1\nN,jam,2\nS,tea,3\nS,jam,4\nTOTAL,tea,4\nTOTAL,jam,6\n",
        "shop,item,sales\nN,tea,1\nN,jam,2\nS,tea,3\nS,jam,4\nNULL,tea,4\n\\N,jam,6\n",
    ],
)
def test_totals_are_no_records(text):
    assert contents(read(text)) == [{"tea": 1, "jam": 2}, {"tea": 3, "jam": 4}]


def test_a_total_does_not_make_the_decimal_mark_ambiguous():
    baskets = read("order;item;qty\n1;tea;600\n1;jam;650\nSumme;;1.250\n")
    assert (contents(baskets), "decimal" in baskets.reading["guessed"]) == ([{"tea": 600, "jam": 650}], False)


@pytest.mark.parametrize("filler", ["NULL", "NA", "\\N", "nan"])
def test_a_word_that_fills_short_rows_is_no_item(filler):
    rows = [[*sorted(items), filler, filler][:3] for items in SETS]
    assert_left_out("\n".join(map(",".join, [["V1", "V2", "V3"], *rows])), "fillers", 5)


def test_null_is_no_label_and_no_value():
    baskets = read("order,sku,title,town\n1,A,NULL,NULL\n2,A,NULL,Ely\n3,A,Tea,Ely\n", label="title")
    assert (baskets.items, baskets.attributes["town"].isna().tolist()) == (["Tea"], [True, False, False])


@pytest.mark.parametrize("name", ["ounces", "Net sales (EUR)", "qty_kg", "Sum of Quantity", "Volume"])
def test_an_amount_is_known_by_its_unit(name):
    assert contents(read(f"shop,product,{name},price_per_ounce\nN,tea,2,0.5\nN,jam,3,0.7\n")) == [{"tea": 2, "jam": 3}]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("order,item,move,price\n1,tea,2,5\n1,jam,3,6\n", "give it as amount: 'move'."),
        ("order,item,net sales,gross sales\n1,tea,2,5\n1,jam,3,6\n", "amount: 'net sales', 'gross sales'."),
        ("order,item\n1,tea\n1,Total\n2,NULL\n", "Read as items: 'NULL', 'Total'."),
    ],
)
def test_an_uncertain_reading_is_warned_of(text, says):
    assert says in " ".join(read(text).warnings)


@pytest.mark.parametrize("options", [{"item": "jam"}, {"customer": "bob"}])
def test_a_value_that_is_given_as_a_column_does_not_make_its_line_the_header(options):
    sales = b"order,customer,product,quantity\n1,ann,tea,2\n1,ann,ale,1\n2,bob,jam,1\n2,bob,tea,3\n3,ann,ale,1\n"
    with raises("missing_column", "'order', 'customer'"):
        read_baskets(sales, **options)

import datetime
import io
import re
from decimal import Decimal
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from numeric.tables import TableError, delimited, read_table

CLEAN = "x,y,g\n1,2.5,año\n2,4,b\n3,3,b\n4,6,año\n"
COLUMNS = {"x": [1, 2, 3, 4], "y": [2.5, 4, 3, 6], "g": ["año", "b", "b", "año"]}


@pytest.fixture(params=["small", "large"])
def read(request, tmp_path, monkeypatch):
    """Each file is read twice: row by row, and as a large one is, through Arrow."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE", 1)

    def reading(text, names="xy", labels=(), encoding="utf-8"):
        (tmp_path / "d.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "d.csv", names, labels)

    return reading


def listed(table):
    return {name: column.tolist() for name, column in table.items()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("2.5", '"2,5"'),
        CLEAN.replace(",b", ', "b"'),
        CLEAN.replace("b\n", "b\n---,---,---\n", 1),
        CLEAN.replace("x,y,g", " X ,Y,G "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("b\n", "b\n\n,,\n"),
        CLEAN.replace("ñ", "n\u0303", 1),
        CLEAN.replace("g\n", "g,remark\n").replace("4,b", '4,b,"odd,\nvery"'),
        "who," + CLEAN.replace("\n", '\n"Ann\nLee",', 4),
        "# " + CLEAN,
        "# made today\n# " + CLEAN.replace(",", " "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Survey of x y g in 2020\n"Wave" 2,,\n\n' + CLEAN,
        CLEAN + "10,15.5,Total\n2.5,3.88,Mean\n1.3,1.5,SD\n",
        CLEAN + "\nSource: our survey, 2020\n* provisional,,\n",
        "| x | y | g |\n|---|---|---|\n|1|2.5|año|\n|2|4|b|\n|3|3|b|\n|4|6|año|\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, text):
    assert listed(read(text, "xyg")) == COLUMNS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_text(read, encoding):
    assert listed(read(CLEAN, "xyg", encoding=encoding)) == COLUMNS


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1\xa0234,5", "1'000"], [1234.5, 1000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["0,125", "1,125"], [0.125, 1.125]),
        (["−1.5", "(2)", "3-", "-€4", "5 €", "１２"], [-1.5, -2, -3, -4, 5, 12]),
        (["1.1%", "0"], [0.011, 0]),
        (["$1", "1E+03"], [1, 1000]),
        (["TRUE", "false"], [1, 0]),
        (["9007199254740993", "1"], [2**53 + 1, 1]),
        (["9007199254740993", "NA"], [2**53 + 1, None]),
        (["1_2", "10²", "3"], ["1_2", "10²", 3]),
        (["None", "NA", "some"], ["None", None, "some"]),
    ],
)
def test_numbers_in_their_usual_dress(read, cells, values):
    assert read("x;y\n" + "".join(f"7;{cell}\n" for cell in cells))["y"].tolist() == values


def test_the_model_s_other_numbers_settle_what_a_mark_means(read):
    assert read("x;y;z\n1;1.234;0,5\n2;987;1\n", "yz")["y"].tolist() == [1234, 987]
    assert read('x,y,z\n1,"1,234",0.5\n', "yz")["y"].tolist() == [1234]
    assert read('x,y,z\n1,1.234,"1,2"\n', "yz")["y"].tolist() == [1.234]


@pytest.mark.parametrize(("names", "labels"), [("xy", ""), ("xyz", "z")])
def test_an_unused_column_or_a_label_settles_nothing(read, names, labels):
    text = "x\ty\tz\n1\t1.200\t1,2\n2\t1.500\t3\n"
    assert read(text, names, labels)["y"].tolist() == [1.2, 1.5]
    for doubtful in (text.replace("\t", ";"), text.replace(",", ":").replace(".", ",")):
        with pytest.raises(TableError, match="may mean"):
            read(doubtful.replace(":", "."), names, labels)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1.1", "1.10", "1.1"], ["1.1", "1.10", "1.1"]),
        (["01", "1", "NA"], ["01", "1", None]),
        (["1E3", "1000"], ["1E3", "1000"]),
        (["0.5", "2", "2.0"], [0.5, 2, 2]),
    ],
)
def test_codes_are_numbers_only_where_that_keeps_them_apart(read, cells, labels):
    assert read("x,y\n" + "".join(f"7,{c}\n" for c in cells), labels="y")["y"].tolist() == labels


def grouped(label, closing=("a,6,9", "b,15,21")):
    """Two runs of three rows, each closed by a row with the label."""
    first, second = (f"{label.format(row[0])}{row[1:]}\n" for row in closing)
    return f"g,x,y\na,1,2\na,2,4\na,3,3\n{first}b,4,6\nb,5,8\nb,6,7\n{second}"


@pytest.mark.parametrize("rest", ["", "c,1,5\nc,2,4\n" * 70])
@pytest.mark.parametrize(
    "text",
    [
        *map(grouped, ["Subtotal", "Sub-total:", "TOTAL", "{} Total", "Total of run {}", "All"]),
        *map(grouped, ["Subtot.", "Tot."]),
        grouped("Zwischensumme", ("a,2,3.1", "b,5,7.2")),
        grouped("{} Average", ("a,2,3", "b,5,7")),
        grouped("mean", ("a,2,3", "b,5,7")),
    ],
)
def test_a_summary_among_the_rows_is_refused(read, text, rest):
    with pytest.raises(TableError, match=r"row 5: .*(summary|sums up)"):
        read(text + rest)


@pytest.mark.parametrize("label", ["Total Recall", "summer", "average", "All"])
def test_a_name_that_sums_up_nothing_is_data(read, label):
    assert len(read(grouped(label, ("a,5,1", "b,2,2")) + "c,1,5\n" * 25).rows) == 33


@pytest.mark.parametrize(
    ("last", "rows"),
    [
        ("Max,3,3", 3),
        ("c,,", 3),
        ("Page 1 of 1", 2),
        ("(2 rows)", 2),
        ("Made on 3 May by us, 2020", 2),
    ],
)
def test_a_last_line_is_a_note_only_if_it_cannot_be_data(read, last, rows):
    assert len(read(f"g,x,y\na,1,2\nb,2,4\n{last}\n").rows) == rows


def test_a_label_that_every_row_has_is_data(read):
    assert read("sex,x,y\nTotal,1,2\nTotal,2,4\nTotal,3,3\n")["y"].tolist() == [2, 4, 3]


@pytest.mark.parametrize("separator", " \t,")
def test_r_s_row_names_have_no_header(read, separator):
    text = '"x" "y" "g"\n"1" 1 2.5 "año"\n"2" 2 4 "b"\n"3" 3 3 "b"\n"4" 4 6 "año"\n'
    assert listed(read(text.replace(" ", separator), "xyg")) == COLUMNS


def test_full_precision_is_correctly_rounded(read):
    values = np.random.default_rng(1).normal(size=3000).tolist()
    assert read("x,y\n" + "".join(f"1,{value!r}\n" for value in values))["y"].tolist() == values


def test_a_cell_is_placed_in_the_file_s_own_row(read):
    table = read("Title\n\nx,y\n1,\n\n2,oops\n")
    assert table["y"].tolist() == [None, "oops"]
    assert table.place(1, "y").endswith('d.csv, row 6, column "y"')


def test_a_row_that_is_empty_only_in_the_model_s_columns_is_kept_to_be_counted(read):
    assert list(read("x,y,z\n1,2,3\n,,4\n,,\nNA,.,\n2,5,6\n").rows) == [2, 3, 5, 6]


def test_a_category_called_average_is_data(read):
    assert read("x,y\n1,good\n3,average\n2,average\n")["x"].tolist() == [1, 3, 2]


def test_dates_may_be_categories(read):
    assert read("x,y\n1,2020-01-31\n", labels="y")["y"].tolist() == ["2020-01-31"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,\n2,NA\n", 'column "y" of .* has no values'),
        ("1,2\n3,4\n", "add a row of column names"),
        ("x,yy\n1,2\n", 'no column "y"; did you mean "yy"'),
        ("x,y,y\n1,2,3\n", "columns 2 and 3"),
        ("x,y\n1,2\n2,3,5\n3,4\n", "row 3 has 3 cells"),
        ("x,y,z\n1,2,3\n2,3\n3,4,5\n", "row 3 has 2 cells"),
        ('x,y,z\n1,2,"a\n2,3,b\n', "row 2: a quotation mark"),
        ('x,y,z\n1,2,"a\n2,3,"b\n3,4,c\n', "row 2: a quotation mark"),
        ("x;y\n1;1.234\n2;987\n", 'row 2, column "y": "1.234" may mean 1.234 or 1234'),
        ('x,y\n1,"1,234"\n', "may mean 1234 or 1.234"),
        ("x;y\n1;1.5\n2;2,5\n", 'row 3, column "y": "2,5" has a decimal comma'),
        ("x,y\n1,01/02/2024\n", "is a date"),
        ("x,y\n1,12 kg\n2,13.5 kg\n", "unit"),
        ("x,y\n1,12 kg\n2,13 lb\n", "unit"),
        ("x,y\n1,$12\n2,15€\n3,$17\n", 'row 3, column "y": "15€" is not in the unit of "\\$12"'),
        ("x,y\n1,12%\n2,15\n", '"15" is not in the unit of "12%"'),
        ("x\ty\n1\t987\n2\t1.234\n", "may mean 1.234 or 1234"),
        ("x\ty\n1\t12\n2\t1.200\n", "may mean 1.200 or 1200"),
        ('x,y,z\n1,2,a\n2,4,"\n3,,"\n4,6,b\n', "row 3: .* ditto mark"),
        ('z\tx\ty\na\t1\t2\n"\t2\t4\n"\t3\t3\nb\t4\t6\n', "row 3: .* ditto mark"),
        ('x,y,z\n1,2,"a\n2,4,b\n3,3,5"\n4,6,b\n', "row 2: .* takes in the next row"),
        ('x,a,b,y,z\n1,p,q,2,r\n2,",",4,\n3,p,q,3,r\n', "row 3 has 4 cells"),
        ("x,y\n1,a\n2,〃\n", "ditto mark"),
        ("x,y\n1,a\n2,#REF!\n", "spreadsheet's error"),
        *(
            (f"x,y\n1,2\n2,4\n3,3\n{last}\n", "row 5 has 1 cells")
            for last in ("4;6\n5;7", "4\t6", "4 6", "4|6", "4;6;a b", "4.5.6")
        ),
        ("g,x,y\na,1,2\nb,2,4\nNew York;3;3\n", "row 4 has 1 cells"),
        ("g,x,y\na,1,2\nb,2,4\nNew York,3\n", "row 4 has 2 cells"),
        ("g,x,y\na,1,2\nb,2,4\nNew York 3 3\n", "row 4 has 1 cells"),
        ("g,x,y\na,1,2\nb,2,4\nMin,1,2\nMax,2,4\n", '"Min" looks like a summary'),
        ("1,2\n2,4\nx,y\n3,3\n", "row 1 looks like data"),
        ("x y\n1 2\nx,y\n3,3\n", "row 2 looks like data"),
        ("x\ty\n1\t2\t9\n2\t4\t9\n", "row 2 has 3 cells"),
        (grouped(""), "rows 5, 9 are each the sum"),
        ("g,x,y\na,1,2\nb,2,4\nc,6,9\nMedian,2,4\n", '"Median" looks like a summary'),
        ("g,x,y\na,1,2\nb,2,4\nc,6,9\nMax,6,9\n", '"Max" sums up the rows above'),
        ("g,x,y\na,1,2\nb,2,4\nc,6,9\nSD,2.65,3.61\n", '"SD" sums up the rows above'),
        ("x,y\n1,north\n2,North\n", 'also spelled "north"'),
        ("g,x,y\na,1,2\nb,2,3\nTotal,9,9\n", 'row 4: "Total" looks like a summary'),
        ("x,y\n" + "1,2\n2,3\n" * 4 + "12,20\n", "row 10 is the sum"),
        ("g,x,y\nUK,36,60\n" + "a,1,2\nb,2,3\n" * 12, "row 2 is the sum of the rows below"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(TableError, match=cause):
        read(text)


def test_a_last_row_may_be_max_s_or_south_dakota_s(read):
    for name in ("Max", "SD"):
        assert len(read(f"g,x,y\na,1,2\nb,2,4\nc,6,9\n{name},6,8\n").rows) == 4


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert listed(read_table("-", "xyg")) == COLUMNS


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_is_read_from_the_sheet_with_the_columns(tmp_path):
    rows = [[], [None, "X", "y"], [None, 1, "2,5"], [None, 2, "#DIV/0!"], ["Total", 3]]
    table = read_table(workbook(tmp_path / "d.XLSX", notes=[["x", "a regressor"]], data=rows), "xy")
    assert listed(table) == {"x": [1, 2], "y": [2.5, "#DIV/0!"]}
    assert table.place(1, "y").endswith('sheet "data", row 4, column "y"')


def test_a_header_may_be_a_number(tmp_path):
    path = workbook(tmp_path / "d.xlsx", a=[["x", 2019, 2020], [1, 2019, 5], [2, 4, 7]])
    assert listed(read_table(path, ["2019", "2020"])) == {"2019": [2019, 4], "2020": [5, 7]}


def test_a_merged_cell_s_value_is_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Our survey"],
        ["g", "Values"],
        [None, "x", "y"],
        ["a", 1, 2],
        [None, 3],
        [0, 4, 5],
    ]:
        book.active.append(row)
    for area in ("A1:C1", "A2:A3", "B2:C2", "A4:A6", "B5:C5"):
        book.active.merge_cells(area)
    book.save(path := tmp_path / "d.xlsx")
    assert listed(read_table(path, "gxy")) == {"g": ["a"] * 3, "x": [1, 3, 4], "y": [2, 3, 5]}


@pytest.mark.parametrize("last", [["=B3*2", 4], ["=1", "=2"]])
def test_a_formula_with_no_value_is_refused_where_it_is_used(tmp_path, last):
    path = workbook(tmp_path / "d.xlsx", a=[["x", "y", "z"], [1, 2, "=A2"], last])
    with pytest.raises(TableError, match=r'row 3, column "x": "=.*" is a formula with no stored'):
        read_table(path, "xy")
    path = workbook(path, a=[["x", "z"], [1, "=A2"], [2], ["=SUM(A2:A3)", "Total"]])
    assert listed(read_table(path, "x")) == {"x": [1, 2]}


def test_a_stored_result_is_read_unless_all_are_zeros_that_await_calculation(tmp_path):
    def stored(value):
        path = workbook(tmp_path / "d.xlsx", a=[["x"], [1], ["=A2*2"]])
        with ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        with ZipFile(path, "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % value, part))
        return path

    assert listed(read_table(stored(2), "x")) == {"x": [1, 2]}
    with pytest.raises(TableError, match="no stored value"):
        read_table(stored(0), "x")


def test_merged_cells_and_formulas_in_open_document(tmp_path):
    def number(value, more=""):
        return f'<table:table-cell office:value-type="float" office:value="{value}" {more}/>'

    rows = [
        number(2018) + number(2019) + number(2020),
        number(1) + number(7, 'table:number-rows-spanned="2"') + number(3),
        number(2) + '<table:covered-table-cell/><table:table-cell table:formula="of:=1+1"/>',
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    with ZipFile(path := tmp_path / "d.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="a">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:document-content>",
        )
    assert listed(read_table(path, ["2018", "2019"])) == {"2018": [1, 2], "2019": [7, 7]}
    with pytest.raises(TableError, match=r'"=1\+1" is a formula'):
        read_table(path, ["2018", "2020"])


def test_a_doubtful_workbook_is_refused(tmp_path):
    with pytest.raises(TableError, match="sheets a, b"):
        read_table(workbook(tmp_path / "d.xlsx", a=[["x"], [1]], b=[["x"], [2]]), "x")
    with pytest.raises(TableError, match="is a date"):
        read_table(workbook(tmp_path / "d.xlsx", a=[["x"], [datetime.date(2020, 1, 2)]]), "x")


def test_stata_labels_are_categories_unless_they_mark_a_dummy_or_a_few_values(tmp_path):
    frame = pd.DataFrame({"g": [1, 2, 3], "d": [0, 1, 0], "x": [0, 5, 9], "s": list("abc")})
    labels = {"g": {1: "n", 2: "s", 3: "w"}, "d": {0: "no", 1: "yes"}, "x": {0: "none"}}
    frame.to_stata(tmp_path / "d.dta", value_labels=labels)
    assert listed(read_table(tmp_path / "d.dta", "gdxs")) == {
        **frame.to_dict("list"),
        "g": ["n", "s", "w"],
    }


def test_parquet(tmp_path):
    columns = COLUMNS | {"t": [2**60 + 1, None, 1, 2], "m": [Decimal("1.125")] * 4}
    pa.parquet.write_table(pa.table(columns), tmp_path / "d.parquet")
    assert listed(read_table(tmp_path / "d.parquet", columns)) == columns


@pytest.mark.parametrize("suffix", ["xlsx", "dta", "parquet", "csv"])
@pytest.mark.parametrize("content", [b"", b"PK\3\4\0\0\0\0" + bytes(range(256)), None])
def test_a_damaged_or_absent_file_is_named(tmp_path, suffix, content):
    path = tmp_path / f"d.{suffix}"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(TableError, match=path.name):
        read_table(path, "xy")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_long_file_keeps_its_row_numbers_past_empty_rows(read, encoding):
    lines = ["x,y,g", *(f"{i},{i % 7},año" if i % 50 else ",," * (i < 200) for i in range(2, 400))]
    table = read("\r\n".join(lines), "xyg", encoding=encoding)
    assert list(table.rows) == table["x"].tolist() == [i for i in range(2, 400) if i % 50]
    assert set(table["g"]) == {"año"}


def test_a_file_of_several_blocks_keeps_each_row_s_own_label(tmp_path):
    labels = [f"firm {i // 7000} of ours" for i in range(150_000)]
    lines = [f"{i if i % 9 else ''},{label}" for i, label in enumerate(labels)]
    (tmp_path / "d.csv").write_text("\n".join(["x,g", *lines]))
    table = read_table(tmp_path / "d.csv", "xg")
    assert table["g"].tolist() == labels
    assert np.array_equal(table["x"], [i if i % 9 else np.nan for i in range(150_000)], True)


def test_a_label_is_one_category_in_every_part_of_a_file(read):
    labels = ["7", "8"] * 9 + ["7", "A1"]
    table = read("x,g\n" + "".join(f"1,{label}\n" for label in labels), "xg", labels="g")
    assert table["g"].tolist() == labels


def test_durations_in_parquet_are_not_categories(tmp_path):
    spells = [datetime.timedelta(days=days, hours=3) for days in (0, 1, 2)]
    pyarrow.parquet.write_table(pa.table({"x": spells}), tmp_path / "d.parquet")
    with pytest.raises(TableError, match="is a date or a time"):
        read_table(tmp_path / "d.parquet", "x")


def test_intervals_in_parquet_are_refused_as_records(tmp_path):
    pd.DataFrame({"x": pd.interval_range(0, 3)}).to_parquet(tmp_path / "d.parquet")
    with pytest.raises(TableError, match="holds lists or records"):
        read_table(tmp_path / "d.parquet", "x")


def test_repeated_stata_labels_are_refused_in_one_line(tmp_path):
    labels = {"x": {1: "low", 2: "low", 3: "high"}}
    pd.DataFrame({"x": [1, 2, 3]}).to_stata(tmp_path / "d.dta", value_labels=labels)
    with pytest.raises(TableError, match=r"file: Value labels for column x are not unique$"):
        read_table(tmp_path / "d.dta", "x")

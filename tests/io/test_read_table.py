"""read_table gives the right table, or names the cause, however a file was saved."""

from compression import bz2, gzip, lzma, zstd
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from pcalib import read_table
from pcalib.io import files
from pcalib.io import text as text_module

FILES = Path(__file__).parent / "files"
COMPRESSIONS = ("gzip", "bzip2", "xz", "zstd")
TABLE = pd.DataFrame(
    {
        "count": [7, np.nan, 12, 3],
        "price": [1.5, 2.25, -0.125, 1000],
        "share": [0.1, 0.4, 0.2, 0.3],
    },
    index=["NA", "Côte d'Ivoire", "Korea, South", "US"],
)
CSV = TABLE.to_csv()
SEMICOLONS = TABLE.to_csv(sep=";", decimal=",")
NAMED = "A,3,4\nB,7,1\nC,2,2\n"
NUMBERED = "".join(f"{k + 1},{k * k},{k % 3}.5\n" for k in range(8))


def assert_is_table(result):
    assert_frame_equal(result, TABLE, check_names=False, check_exact=True)


@pytest.fixture
def read(tmp_path):
    def read_text(text, suffix=".csv", **options):
        path = tmp_path / f"table{suffix}"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, **options)

    return read_text


@pytest.mark.parametrize(
    "name",
    [
        *(f"frame-{method}.rds" for method in COMPRESSIONS),
        *(f"matrix-{method}.RData" for method in COMPRESSIONS),
        "matrix-plain.rds",
        "ascii.rds",
        "frame-version-2.RData",
        "frame-name-column.rds",
        "write-csv.csv",
        "write-csv-numbered.csv",
        "write-csv2.csv",
        "write-table.txt",
        "write-table.tsv",
    ],
)
def test_what_r_writes(name):
    assert_is_table(read_table(FILES / name))


def test_row_numbers_that_r_read_back_are_not_a_variable():
    result = read_table(FILES / "read-back.rds")
    assert_frame_equal(result, TABLE[["price", "share"]], check_names=False)


def test_an_integer_matrix_keeps_every_column_and_its_na():
    result = read_table(FILES / "integers.rds")
    expected = {"a": [1.0, 2, 3, 4, 5, 6], "b": [7, 8, 9, 10, 11, np.nan]}
    assert_frame_equal(result, pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("two-objects.RData", r"objects \['table', 'matrix'\]"),
        ("list.rds", "an R list"),
        ("vector.rds", "an R list, vector or array"),
        ("same-name.rds", "2 columns are named 'a'"),
        ("list-column.rds", "column 'items' is an R list"),
        ("make_files.R", "unknown suffix.*separator="),
    ],
)
def test_r_files_that_are_not_one_table(name, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_table(FILES / name)


def test_name_chooses_an_object():
    assert_is_table(read_table(FILES / "two-objects.RData", name="matrix"))
    with pytest.raises(ValueError, match="found the objects"):
        read_table(FILES / "two-objects.RData", name="other")
    with pytest.raises(ValueError, match="one unnamed object"):
        read_table(FILES / "frame-xz.rds", name="table")


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV,
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", "\n\n,,,\n"),
        CSV.replace("\n", ",\n"),
        CSV.replace("\n", "\n,,,,,,,\n"),
        CSV.replace("-", "−"),
        "Prices in 2010\n\n" + CSV,
        "Prices in 2010,,,\nby country,,,\n" + CSV,
        "country" + CSV,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        "Prices, by country\n" + SEMICOLONS,
        TABLE.to_csv(sep=";"),
        TABLE.to_csv(sep="\t", decimal=","),
        TABLE.to_csv(decimal=","),
        TABLE.to_csv(float_format="%.6E", na_rep="NA"),
        TABLE.rename_axis("country").reset_index().to_csv(),
    ],
)
def test_text_as_people_save_it(read, text):
    assert_is_table(read(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\nx,y\nz,w\n", "no numbers"),
        ("a,b,a\n1,2,3\n", "2 columns are named 'a'"),
        ("a,,c\n1,2,3\n", "column 2 has no name"),
        ("a,b\n1,2\n\n3\n4,5\n", "row 4 has 1 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "decimal commas"),
        ("name,a\nAnn,1,5\nBo,2,5\n", "decimal comma"),
        ('a,b\n"x,2\ny,3\n', "quotation marks in row 2"),
        ("a,b\n1,2\n3,4\n5,oops\n", "'oops' in row 4, column 'b'"),
        ("a,b\n1,2\n3,4\n5,1_000\n", "'1_000' in row 4, column 'b'"),
        ("a,b\n12%,2\n14%,4\n", "'12%' in row 2, column 'a'"),
        ('a,b\n"1,234,567",2.5\n"2,345,678",4\n', "'1,234,567' in row 2"),
        ("a;b\n1,5;2\n3.5;4\n", "'3.5' in row 3"),
        ('a,b\n"1,234",2\n950,4\n', "'1,234' in column 'a' .* thousands separator"),
        ("a;b\n1.234;2\n950;4\n", "'1.234' in column 'a' .* thousands separator"),
        ("a,b\ncm,kg\n1,2\n3,4\n", "'cm' in row 2"),
        ("1.5,1.5\n3,4\n", "header=False"),
        ("Ann,1.5,2\nBo,3,4\n", "header=False"),
        (CSV + "Total,22,1003.625,1\n", "row 6 .Total."),
        (CSV + "Source: a survey,,,\n", "row 6 .Source: a survey."),
        ("plant,a,b\n" + NUMBERED, "column 'plant' goes up by 1"),
        (",x,y\n,2019,2019\n0,.1,.2\n1,.3,.5\n", "row 2 .* second header"),
        ("country,a,b\n,900,902\n" + NAMED, "row 2 .no label."),
        ("Table 1,Exports,tonnes\nland,2019,2020\n" + NAMED, "row 2 .* years.* title"),
        ("x,y\n2019,2019\n1,2\n4,3\n", "row 2 holds only years"),
        ("name,a,b\n" + NAMED + "Mean,4,2.33\nSD,2.6,1.5\n", "row 5 .Mean."),
        ("name,a,b\nTotal,12,7\n" + NAMED, "row 2 .Total."),
        ("name,a,b\n" + NAMED + ",12,7\n", "row 5 .no label."),
        ("name,a,b\n" + NAMED + "All,4,2.33\n", "row 5 .All."),
        ("name,a,b\n" + NAMED + "Total (all),12,7\n", "row 5 .Total .all.."),
        ("name,a,b\n" + NAMED + "Gesamt,12,7\n", "row 5 is the total"),
        ("a,b\n3.33,4\n7.33,1\n2.33,2\n13,7\n", "row 5 is the total"),
        ("a\tb\n1.234\t12\n987\t13\n12.500\t9\n", "'1.234' .* thousands separator"),
    ],
)
def test_ambiguous_text_is_refused_with_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    "name", ["", "X", "Unnamed: 0", "...1", "ID", "plant_id", "PlantId", "No.", "obs"]
)
def test_row_numbers_become_labels(read, name):
    result = read(f"{name},a,b\n{NUMBERED}")
    assert list(result.columns) == ["a", "b"]
    assert list(result.index) == [1, 2, 3, 4, 5, 6, 7, 8]


def test_variables_with_the_names_of_counters_are_kept(read):
    assert list(read("NO,index,X\n9,1,2\n9,3,5\n").columns) == ["NO", "index", "X"]
    assert read("X,y\n1,2.3\n2,4.1\n4,8.2\n8,15\n").X.tolist() == [1, 2, 4, 8]
    assert list(read("X,Y\n1,2\n2,4\n3,7\n").columns) == ["X", "Y"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("X", [10, 25, 40]),
        ("NO", [12, 15, 23]),
        ("index", [100, 104, 103]),
        ("Id", [0.41, 1.52, 2.25]),
    ],
)
def test_a_column_that_may_be_a_variable_is_never_dropped(read, name, values):
    text = pd.DataFrame({name: values, "a": [3, 1, 7]}).to_csv(index=False)
    with pytest.raises(ValueError, match=f"column '{name}' is named like.*=False"):
        read(text)
    assert read(text, labels=False)[name].tolist() == values
    assert list(read(text, labels=name).columns) == ["a"]


def format_two_columns(name, values):
    other = np.random.default_rng(0).normal(size=len(values))
    return pd.DataFrame({name: values, "a": other}).to_csv(index=False)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3],
        [0, 1, 2, 3, 4],
        range(1, 50),
    ],
)
def test_row_numbers_under_any_name_are_not_silently_a_variable(read, values):
    text = format_two_columns("plant", values)
    with pytest.raises(ValueError, match="column 'plant' .* row numbers.*labels="):
        read(text)
    assert list(read(text, labels="plant").index) == list(values)
    assert list(read(text, labels=False).plant) == list(values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x1", [1, 2, 3, 4, 5]),
        ("x1", [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]),
        ("plant", [1, 2]),
        ("age", [20, 21, 22]),
        ("age", [20, 21, 22, 23, 24, 25, 26]),
        ("rank", [4, 1, 6, 3, 2, 5]),
        ("stems", [1, 2, 4, 5, 7, 9]),
        ("minutes", range(0, 200, 5)),
        ("height", [171, 165, 180, 158, 176, 169]),
        ("height", [158, 165, 169, 171, 176, 180]),
        ("score", [4, 1, 6, 3, 2, 5, 4]),
        ("change", [2, -1, 0, 3, -2, 1]),
    ],
)
def test_whole_number_measurements_stay_variables(read, name, values):
    assert list(read(format_two_columns(name, values))[name]) == list(values)


@pytest.mark.parametrize("kept", [[4, 0, 5, 2, 1, 3], [0, 2, 3, 5]])
@pytest.mark.parametrize("index", [True, False])
def test_row_numbers_of_a_shuffled_or_filtered_frame(read, kept, index):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 2))).add_prefix("v")
    result = read(frame.loc[kept].reset_index().to_csv(index=index))
    assert_frame_equal(result, frame.loc[kept], check_names=False)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("state,a,b\n" + NAMED + "SD,5,1\n", {}),
        ("name,a,b\n" + NAMED + "D,4,1\n", {}),
        ("name,a,b\nA,3,4\n,7,1\nC,2,2\nD,5,1\n", {}),
        ("kind,a,b\npoor,3,4\naverage,7,1\naverage,2,2\ngood,5,1\n", {}),
        ("a,b\n,4\n7,1\n2,2\n,5\n", {}),
        ("a,b\n1901,1950\n1899,1980\n1700,1760\n1920,2001\n", {}),
        ("name,a,b\nZ,2019,2020\n" + NAMED, {"header": True}),
        (",a,b\n" + NAMED + ",5,1\n", {"labels": False}),
    ],
)
def test_observations_that_resemble_headers_or_summaries(read, text, options):
    assert read(text, **options).select_dtypes("number").shape == (4, 2)


def test_labels_option_keeps_the_totals_check(read):
    with pytest.raises(ValueError, match="row 5 is the total"):
        read("name,a,b\n" + NAMED + "Total,12,7\n", labels="name")


def test_a_quotation_mark_as_write_table_escapes_it(read):
    result = read('"name" "a"\n"1" "O\\"Neil" 1\n"2" "the \\"b\\" one" 5\n')
    assert result.a.to_dict() == {'O"Neil': 1, 'the "b" one': 5}
    assert list(read('name,a\n"C:\\",1\n"D:\\",5\n').index) == ["C:\\", "D:\\"]


def test_a_backslash_before_a_doubled_quotation_mark_is_kept(read):
    assert list(read('n,a\n"x\\""y",1\nz,4\n').index) == ['x\\"y', "z"]


def test_spaces_at_the_ends_of_lines(read):
    result = read("  a    b\n  1.5  2 \n  2    7\n  4  1   \n")
    assert result.to_dict("list") == {"a": [1.5, 2, 4], "b": [2, 7, 1]}


def test_labels_and_text_stay_as_written(read):
    result = read("id,kind,a\n007,NA,1\n1e3,EU,2\n")
    assert list(result.index) == ["007", "1e3"]
    assert list(result.kind) == ["NA", "EU"]
    assert list(read("kind,a\nx,1\nx,2\n").columns) == ["kind", "a"]


def test_options_resolve_ambiguities(read):
    text = "plant,a,b\n" + NUMBERED
    assert read(text, labels="plant").loc[3, "a"] == 4
    assert read(text, labels=False).plant.sum() == 36
    assert list(read(",a,b\n" + NUMBERED, labels=False).columns) == ["a", "b"]
    assert read("a;b\n1,234;2\n", decimal=",").a[0] == 1.234
    assert read("a;b\n1.234;2\n", decimal=".").a[0] == 1.234
    assert read("1.5,2\n3,4\n", header=False).V1.tolist() == [1.5, 3]
    assert list(read("900,902\n3,4\n", header=True).columns) == ["900", "902"]
    assert list(read("country,2001,2002\nUS,3,4\n").columns) == ["2001", "2002"]
    with pytest.raises(ValueError, match="no column 'tree' is among"):
        read(text, labels="tree")
    with pytest.raises(ValueError, match="decimal must be"):
        read(text, decimal=";")


def test_numbers_survive_a_round_trip_exactly(read):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30, 4)) * 10.0 ** rng.integers(-20, 20, size=(30, 4))
    for form in ({}, {"sep": ";", "decimal": ","}):
        assert np.array_equal(read(pd.DataFrame(values).to_csv(**form)), values)


def test_a_sheet_with_a_title_and_margins(tmp_path):
    path = tmp_path / "table.xlsx"
    TABLE.to_excel(path, startrow=3, startcol=2)
    book = openpyxl.load_workbook(path)
    book.active["A1"] = "Prices in 2010"
    book.create_sheet("Empty")
    book.save(path)
    assert_is_table(read_table(path))
    book.create_sheet("Notes")["A1"] = "Collected in May"
    book.save(path)
    with pytest.raises(ValueError, match=r"sheets \['Sheet1', 'Notes'\]"):
        read_table(path)
    assert_is_table(read_table(path, name="Sheet1"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"a,b\n\x81\x8d,1\n", "encoding="),
        ("a.rds", CSV.encode(), "intact R file"),
        ("a.xlsx", CSV.encode(), "as an Excel workbook"),
        ("a.rds", (FILES / "matrix-plain.rds").read_bytes()[:-20], "intact R file"),
    ],
    ids=["undecodable", "text as rds", "text as xlsx", "truncated rds"],
)
def test_files_that_cannot_be_opened(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_table(tmp_path / name)


@pytest.mark.parametrize("method", COMPRESSIONS)
def test_a_truncated_or_corrupt_archive_is_refused(tmp_path, method):
    original = (FILES / f"frame-{method}.rds").read_bytes()
    for content in (original[:-20], original[:40] + bytes(20) + original[60:]):
        (tmp_path / "a.rds").write_bytes(content)
        with pytest.raises(ValueError, match="intact R file"):
            read_table(tmp_path / "a.rds")


@pytest.mark.parametrize("name", ["a.csv", "a.rds", "a.xlsx"])
def test_a_missing_file_is_named_by_its_absolute_path(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError) as caught:
        read_table(name)
    assert repr(str(tmp_path / name)) in str(caught.value)


@pytest.mark.parametrize("name", ["write-csv.csv", "write-table.txt", "frame-xz.rds"])
def test_labels_with_no_heading_give_an_index_with_no_name(name):
    assert read_table(FILES / name).index.name is None


@pytest.mark.parametrize("heading", [None, "country"])
def test_the_index_is_named_as_in_the_file(read, heading):
    assert read(TABLE.rename_axis(heading).to_csv()).index.name == heading


def test_the_size_limit(tmp_path):
    path = tmp_path / "large.csv"
    with path.open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="more than 250 MB"):
        read_table(path)


def test_the_size_limit_applies_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    for module in (gzip, bz2, lzma, zstd):
        path = tmp_path / f"{module.__name__}.rds"
        path.write_bytes(module.compress(bytes(200_000)))
    pd.DataFrame(np.zeros((1000, 5))).to_excel(tmp_path / "zeros.xlsx")
    for path in tmp_path.iterdir():
        assert path.stat().st_size < files.MAX_BYTES
        with pytest.raises(ValueError, match="more than 0.1 MB"):
            read_table(path)


TREES = pd.DataFrame(
    {
        "height": [1.5, 2.75, 4.25, 3.5, 6, 5.25],
        "girth": [30.0, 41, 28, 55, 47, 36],
        "crown": [7.25, 6.5, 9, 5.75, 8.5, 4],
    },
    index=pd.Index(["Alder", "Birch", "Cèdre", "Dogwood", "Elm", "Fir"], name="tree"),
)


@pytest.mark.parametrize(
    "name", ["clean.csv", "clean.xls", "preamble.csv", "windows-1252.csv", "utf-16.txt"]
)
def test_encodings_and_preambles(name):
    assert_frame_equal(read_table(FILES / name), TREES)


@pytest.mark.parametrize("name", ["question-mark.csv", "colon-missing.tsv"])
def test_default_missing_codes(name):
    assert_frame_equal(read_table(FILES / name), TREES.replace(28, np.nan))


@pytest.mark.parametrize("name", ["no-header.dat", "no-header.data"])
@pytest.mark.parametrize("suffix", [".dat", ".DATA"])
def test_a_first_row_of_numbers_is_data_in_raw_formats(read, name, suffix):
    result = read((FILES / name).read_bytes(), suffix).select_dtypes("number")
    assert_frame_equal(result, pd.DataFrame(TREES.values, columns=["V1", "V2", "V3"]))


def test_mixed_white_space(read):
    result = read_table(FILES / "spaces-and-tabs.txt")
    assert_frame_equal(result, TREES.reset_index(drop=True))
    assert read("a\tb\n1\t\t2\n30\t4\n", ".dat").b.tolist() == [2, 4]
    with pytest.raises(ValueError, match="'1 234' in row 2"):
        read("total mass\tb\n1 234\t5\n2 345\t7\n")


def test_integer64_columns():
    girth = read_table(FILES / "integer64.rds").girth
    assert girth.tolist() == [3.0e9, 4.1e9, 2.8e9, 5.5e9, 4.7e9, 3.6e9]
    large = read_table(FILES / "integer64-negative.rds").large
    np.testing.assert_array_equal(large, [-5, np.nan, 3e9, 0])


def test_matrix_columns_are_named_as_write_csv_names_them():
    result = read_table(FILES / "matrix-column.rds")
    assert list(result) == ["height", "size.girth", "size.crown"]
    np.testing.assert_array_equal(result, TREES)
    result = read_table(FILES / "frame-matrix-column.rds")
    assert_frame_equal(result, TABLE.join(TABLE.add_prefix("spectrum.")))


def test_other_columns_beside_a_matrix_column_keep_their_types():
    result = read_table(FILES / "frame-mixed.rds")
    numbers = result.select_dtypes("number")
    assert list(numbers) == ["price", "scaled", "pair.1", "pair.2"]
    np.testing.assert_array_equal(result["pair.2"], [4, 3, 2, np.nan])
    assert result.kind.dropna().tolist() == ["b", "a", "b"]
    assert result.day[1] == pd.Timestamp("2020-02-01")


def test_every_object_of_an_rdata_file_counts():
    path = FILES / "other-objects.RData"
    with pytest.raises(ValueError, match=r"\['table', 'model', 'settings'\].*name="):
        read_table(path)
    assert_is_table(read_table(path, name="table"))
    with pytest.raises(ValueError, match="an R list"):
        read_table(path, name="model")


@pytest.mark.parametrize("name", ["frame-total.rds", "matrix-total.rds"])
def test_r_files_are_checked_for_totals(name):
    with pytest.raises(ValueError, match="row 5 .*check_rows=False"):
        read_table(FILES / name)
    assert_is_table(read_table(FILES / name, check_rows=False)[:4])


def test_options_apply_to_r_files():
    result = read_table(FILES / "frame-xz.rds", missing=1000, text_columns="count")
    assert result.price.isna().tolist() == [False, False, False, True]
    assert result["count"].dropna().tolist() == ["7", "12", "3"]
    result = read_table(FILES / "same-name.rds", header=False)
    assert_is_table(result.set_axis(TABLE.columns, axis=1))
    with pytest.raises(ValueError, match="skip_rows"):
        read_table(FILES / "frame-xz.rds", skip_rows=1)


def test_a_flagged_column_is_not_silently_text():
    path = FILES / "flagged-column.tsv"
    with pytest.raises(ValueError, match=r"'30 b'.*text_columns=\['girth'\]"):
        read_table(path)
    assert read_table(path, text_columns=["girth"]).girth["Birch"] == "41 b"


def test_one_word_among_numbers():
    path = FILES / "one-word-in-a-column.csv"
    with pytest.raises(ValueError, match=r"text_columns=\['stems'\].*missing=\['many"):
        read_table(path)
    stems = read_table(path, missing="many").stems
    np.testing.assert_array_equal(stems, [1, 3, 1, np.nan, 2, 1])
    assert read_table(path, text_columns="stems").stems.tolist()[2:4] == ["1", "many"]


def test_codes_with_leading_zeros_are_text():
    result = read_table(FILES / "region-code.csv")
    assert list(result.select_dtypes("number")) == list(TREES)
    assert list(result.index[:3]) == ["01", "04", "11"]


def test_a_repeated_identifier_stays_as_text():
    result = read_table(FILES / "repeated-id.csv")
    assert result.index.is_unique
    assert result.ID.tolist()[:3] == ["1041", "1187", "1041"]


def test_sorted_integers_are_a_variable():
    assert list(read_table(FILES / "sorted-ages.csv")) == ["age", "height", "mass"]


@pytest.mark.parametrize("missing", [-999, "-999", [-999.0, "x"], {-999}])
def test_a_numeric_missing_code_matches_by_value(read, missing):
    result = read("a;b\n-999;1,5\n4;-999,0\n", missing=missing)
    np.testing.assert_array_equal(result, [[np.nan, 1.5], [4, np.nan]])


@pytest.mark.parametrize(
    ("content", "options", "shape"),
    [
        ("n,a,b\n" + NAMED + "D,12,7\n", {"check_rows": False}, (4, 2)),
        ("n,a,b\n" + NAMED + "Mean,1,7\n", {"check_rows": False}, (4, 2)),
        ("x,y\n2019,2019\n1,2\n4,3\n", {"check_rows": False}, (3, 2)),
        ("by,Ann\nn,a,b\n" + NAMED, {"skip_rows": 1}, (3, 2)),
        ("n,a,a\n" + NAMED, {"header": False, "skip_rows": 1}, (3, 2)),
        ("n,,b\n" + NAMED, {"header": False, "skip_rows": 1}, (3, 2)),
        ("n|a\nA|1\nB|5\n", {"separator": "|"}, (2, 1)),
        ("n,a\nx;y,1\nx;z,5\n", {"separator": ","}, (2, 1)),
        ("dose,a\n5 mg,1\n9 mg,5\n", {"text_columns": "dose"}, (2, 2)),
        ("n,a\nx　y,1\n".encode("shift_jis"), {"encoding": "shift_jis"}, (1, 1)),
    ],
)
def test_a_refusal_names_the_option_that_overrides_it(read, content, options, shape):
    with pytest.raises(ValueError, match=f"{next(iter(options))}="):
        read(content)
    assert read(content, **options).shape == shape


@pytest.mark.parametrize(
    "options",
    [
        {"skip_rows": -1},
        {"skip_rows": [1]},
        {"separator": "::"},
        {"encoding": "unknown"},
        {"text_columns": "absent"},
    ],
)
def test_invalid_options(read, options):
    with pytest.raises(ValueError, match="must be|encoding=|no column 'absent'"):
        read(CSV, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["±", "€", "µg/m³", "Île", "‰"])
def test_short_files_are_decoded_correctly(read, encoding, label):
    assert list(read(f"n,a\n{label},0.4\n".encode(encoding)).index) == [label]


def test_sheet_errors_and_year_headers(tmp_path):
    path = tmp_path / "table.xlsx"
    pd.DataFrame({2019: [3, 5, 4], 2020: [1, 2, "#DIV/0!"]}).to_excel(path)
    with pytest.raises(ValueError, match="'#DIV/0!' in row 4, column '2020'"):
        read_table(path)
    assert read_table(path, missing="#DIV/0!")["2020"].count() == 2


@pytest.fixture
def small_chunks(monkeypatch):
    """Make a file of 30 rows span the sample and several chunks."""
    sizes = {"SAMPLE_BYTES": 0, "MIN_SAMPLE_ROWS": 6, "CHUNK_CELLS": 0}
    for name, size in (sizes | {"MIN_CHUNK_ROWS": 4}).items():
        monkeypatch.setattr(text_module, name, size)


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize("row", ["x,1", "x,1,2,3", "x,1,2,3,4", "x,1,TRUE", "x,1_0,2"])
@pytest.mark.parametrize("index", range(8, 14))
def test_a_bad_row_is_found_beyond_the_sample(
    read, small_chunks, separator, row, index
):
    lines = ["n,a,b", *["x,1.5,2"] * 20]
    lines[index] = row
    with pytest.raises(ValueError, match=rf"(row|line) {index + 1}\b"):
        read("\n".join(lines).replace(",", separator))


def test_columns_that_are_blank_in_the_sample(read, small_chunks):
    result = read("a,note,b,c\n" + "5,,,\n" * 10 + "7,late,−2.5,\n")
    assert list(result.select_dtypes("number")) == ["a", "b", "c"]
    assert result.iloc[-1].tolist()[:3] == [7, "late", -2.5]


def test_a_decimal_mark_beyond_the_sample_is_not_guessed(read, small_chunks):
    content = "a;b\n" + "5;2\n" * 10 + "1.234;3\n"
    with pytest.raises(ValueError, match="decimal="):
        read(content)
    assert read(content, decimal=".").a.iloc[-1] == 1.234
    assert read(content.replace("1.234", "1,5")).a.iloc[-1] == 1.5


@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["x", "NA", 'a "b', "a, b; c", "two\nlines", "é"]),
            st.sampled_from([0.125, -3.0, 1e-30, np.nan]),
            st.sampled_from([2.0, 0.5, np.nan]),
            st.booleans(),
        ),
        max_size=25,
    ),
    separator=st.sampled_from(",;\t "),
)
def test_round_trip_across_chunks(read, small_chunks, rows, separator):
    rows = [("x", 0.5, 7.0, False), *rows]
    expected = pd.DataFrame([row[:3] for row in rows], columns=["n", "a", "b"])
    options = {"sep": separator, "index": False, "header": False, "na_rep": "NA"}
    read_options = {"labels": False, "check_rows": False, "separator": separator}
    lines = [
        expected[index : index + 1].to_csv(**options) + "\n" * has_blank_line
        for index, (*_, has_blank_line) in enumerate(rows)
    ]
    content = '\n"A\ntitle"\n\n' + separator.join(expected) + "\n\n" + "".join(lines)
    assert_frame_equal(read(content, **read_options), expected)

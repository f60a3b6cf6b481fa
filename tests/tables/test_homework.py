"""Invented homework sheets, as PDF readers copy them."""

import pytest

import knnviz
from knnviz.tables.notations import parse_text
from knnviz.tables.options import ReadOptions

CLUB = [
    ["Name", "Age in years", "Hand", "Sport"],
    ["Ana de Vries", "32", "left", "Table tennis"],
    ["Bo", "40", "right", "Rowing"],
    ["Cy Young", "16", "left", "Table tennis"],
    ["Di", "34", "right", "Rowing"],
    ["Ed Stone", "5", "left", "?"],
]
PRICES = [
    ["Area (m²)", "Age", "Price"],
    ["120", "10", "250"],
    ["85", "25", "160"],
    ["70", "4", "120"],
    ["90", "9", "200"],
    ["110", "12", "?"],
]
POINTS = "x1 x2 y\n2 3 A\n3 1 B\n-1 2 A\n4 4 B\n"


def read_rows(text):
    frame = knnviz.read_table(text.encode())
    cells = frame.astype(object).where(frame.notna(), "?").to_numpy().tolist()
    return [
        list(frame),
        *([f"{c:g}" if isinstance(c, float) else str(c) for c in r] for r in cells),
    ]


@pytest.mark.parametrize("table", [CLUB, PRICES])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "above", ["", "Tutorial four\n", "Week 4\nThe table lists what we know.\n"]
)
@pytest.mark.parametrize("below", ["", "\nGood luck", "\nUse k = 3, and show your working."])
def test_one_cell_a_line(table, gap, above, below):
    assert read_rows(above + gap.join(cell for row in table for cell in row) + below) == table


def test_numbers_that_fit_two_widths_are_rejected():
    with pytest.raises(knnviz.InputError, match="fit 3 and 4 columns alike"):
        knnviz.read_table("\n".join(["Title", *"xyz", *"123456789012"]).encode())


def test_shifted_cells_are_rejected():
    cells = [cell for row in [*CLUB[:-1], *CLUB[1:]] for cell in row]
    del cells[18]
    with pytest.raises(knnviz.InputError, match="line of its own"):
        knnviz.read_table("\n".join(cells).encode())


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("Survey\nheight\n1\n2\n3\n4\n5\n6\n", (6, 1)),
        ("Survey\nMarch\nx,y\n1,2\n3,4\n5,6\n7,8\n9,1\n2,3\n3,4\n4,5\n5,6\n", (9, 2)),
        ("Week 2\nSheet 1\nPage 3\nname x y c\n1. Ann 1 2 a\n2. Bob 3 4 b\n3. Cy 5 6 a\n", (3, 5)),
        ("x,c,remark\n1,a,\n2,b,\n3,a,\n1. late,b,It was so.\n", (4, 3)),
        ("step,c\n7,a\n8,b\n9,a\n1. Mix well,Done.\n10,b\n", (5, 2)),
        ("rooms\n1\n3+\n2\n3+\n3+\n1\n3+\n2\n2\n3+\n1\n", (11, 1)),
    ],
)
def test_ordinary_tables_are_unchanged(text, shape):
    assert knnviz.read_table(text.encode()).shape == shape


@pytest.mark.parametrize(
    "questions",
    [
        "(a) Classify the point (2, 2) with k = 1.\n(b) Repeat with k = 3.\nPage 1 of 2\n",
        "1. Use k = 3.\n2. Repeat after min-max scaling.\n",
        "\n   a)  Which class wins? (4 marks)\n",
    ],
)
def test_numbered_questions_under_the_table_are_skipped_with_a_note(questions):
    assert read_rows(POINTS + questions) == read_rows(POINTS)
    assert "of questions" in " ".join(
        knnviz.read_table((POINTS + questions).encode()).attrs["notes"]
    )


SENTENCES = [
    "Use these rows to classify a leaf whose length is 2, with k = 1, and then with k = 3.",
    "Classify the point (2,3,4) using k = 3.",
    "Given a sunny day, and mild heat, decide whether to play.",
    "Which class does the new leaf belong to if the\nvalue of k is 3?",
    "Find the class of the new leaf with three neighbours",
    "请根据上表，用K近邻算法，预测新样本的类别。",
    "请预测最后一个样本属于哪一类",
    "k=3일 때, 새로운 과일을 분류하시오.",
]
WORDS = "sky heat play\nsun hot no\nrain mild yes\nsun mild yes\nrain hot no\n"


@pytest.mark.parametrize("sentence", SENTENCES)
@pytest.mark.parametrize("separator", [" ", "   ", ",", ", ", ";", "\t", " | ", "，"])
@pytest.mark.parametrize("table", [POINTS, WORDS], ids=["numbers", "words"])
def test_sentence_under_the_table_is_skipped_with_a_note(table, separator, sentence):
    table = table.replace(" ", separator)
    expected = parse_text(table, ReadOptions())
    grid = parse_text(f"{table}{sentence}\n", ReadOptions())
    assert (grid.cells.to_list(), grid.separator) == (expected.cells.to_list(), expected.separator)
    assert [note.code for note in grid.notes] == ["prose_skipped"]


@pytest.mark.parametrize(
    "table",
    [
        "(2, 3) A\n(3, 1) B\n(1, 2) A\n(4, 4) B\n",
        "x = [2, 3, 1, 4]\ny = [3, 1, 2, 4]\nc = ['A', 'B', 'A', 'B']\n",
        "x,y,c\n" + "1,2,A\n3,4,B\n" * 6_000,
    ],
    ids=["points", "code", "long"],
)
def test_sentence_under_other_tables(table):
    assert read_rows(f"{table}\nClassify the point (2, 2) with k = 3.") == read_rows(table)


@pytest.mark.parametrize(
    "text",
    [
        "x,c,remark\n1,a,\n2,b,\n3,a,\n4,b,It was measured again on the next day.\n",
        "review,c\nGood,a\nBad,b\nFine,a\nThis is by far the best of all the films we saw,b\n",
        "Film Cars Genre\nUp 0 love\nRed 9 war\nIt 1 war\nThe Day That We All Went Away 3 ?\n",
        'x,c,remark\n1,a,\n2,b,\n3,a,"Late.\nIt was measured again on the next day."\n',
        "Film\xa0Cars\nUp\xa00\nRed\xa09\nIt\xa01\nThe Day That We All Went Far Away\xa03\n",
        "Film,Genre\nUp,love\nRed,war\nIt,war\nThe Day That We All Went Far Away Again,?\n",
        "Week 2\nSheet 1\nPage 3\nThe table lists what we know.\n" + POINTS,
        "名称，长，类别\n甲，1，大\n乙，2，小\n丙，3，大\n一个名字非常非常长的新样本，4，？\n",
    ],
)
def test_row_with_many_words_is_not_prose(text):
    assert "prose_skipped" not in [note.code for note in parse_text(text, ReadOptions()).notes]

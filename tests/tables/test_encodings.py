"""Detection and decoding of text encodings."""

import subprocess
import sys

import pytest

from knnviz.errors import InputError
from knnviz.tables.io.decoding import decode_text
from knnviz.tables.io.reader import read
from knnviz.tables.options import ReadOptions

# The encoding, the column names and the classes.
LEGACY_TABLES = {
    "Polish": ("cp1250", "wysokość,ciężar,zwierzę", "łoś,żubr,źrebię"),
    "Czech": ("cp1250", "délka,šířka,třída", "kočka,ježek,hříbě"),
    "Hungarian": ("cp1250", "hosszúság,szélesség,fajta", "őz,tűzok,sün"),
    "Turkish": ("cp1254", "ağırlık,genişlik,sınıf", "kuş,balık,tavşan"),
    "Greek": ("cp1253", "μήκος,πλάτος,είδος", "γάτα,σκύλος,άλογο"),
    "Hebrew": ("cp1255", "אורך,רוחב,סוג", "חתול,כלב,ארנב"),
    "Arabic": ("cp1256", "الطول,العرض,النوع", "قطة,كلب,حصان"),
    "Thai": ("cp874", "ความยาว,ความกว้าง,ชนิด", "แมว,สุนัข,กระต่าย"),
    "Traditional Chinese": ("big5", "長度,寬度,種類", "貓咪,小狗,兔子"),
    "Simplified Chinese": ("gb18030", "长度,宽度,种类", "猫咪,小狗,兔子"),
    "Japanese": ("cp932", "長さ,幅,種類", "ねこ,いぬ,うさぎ"),
    "Korean": ("cp949", "길이,너비,종류", "고양이,강아지,토끼"),
    "Russian": ("cp1251", "длина,ширина,вид", "кошка,собака,лошадь"),
    "German": ("cp1252", "Länge,Größe,Art", "Käfer,Möwe,Bär"),
    "French": ("cp1252", "durée,largeur,espèce", "chèvre,éléphant,zèbre"),
}


def build_text(header, classes, row_count):
    labels = classes.split(",")
    rows = (f"{index / 4},{index * 7 % 31},{labels[index % 3]}\n" for index in range(row_count))
    return f"{header}\n{''.join(rows)}"


@pytest.mark.parametrize("row_count", [6, 3_000])
@pytest.mark.parametrize("language", LEGACY_TABLES)
def test_legacy_encoding_is_detected(language, row_count):
    encoding, header, classes = LEGACY_TABLES[language]
    text = build_text(header, classes, row_count)
    decoded = decode_text(text.encode(encoding), None)
    assert decoded.text == text
    assert [note.code for note in decoded.notes] == ["encoding_guessed"]


@pytest.mark.parametrize("language", LEGACY_TABLES)
def test_guess_is_noted_and_named_encoding_is_not(language):
    encoding, header, classes = LEGACY_TABLES[language]
    data = build_text(header, classes, 6).encode(encoding)
    assert "guess" in str(read(data)[1].notes[0])
    table, report = read(data, ReadOptions(encoding))
    assert (table.names, report.notes) == (tuple(header.split(",")), ())


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_is_decoded_without_a_note(encoding, line_end):
    text = build_text("Größe,€,kind", "a,b,映画", 20)
    decoded = decode_text(text.strip().replace("\n", line_end).encode(encoding), None)
    assert (decoded.text, decoded.notes) == (text, ())


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "€uro") for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        ("cp1252", "Größe des Käfers"),
        ("cp1251", "название фильма"),
        ("gb18030", "电影的名称和类型"),
        ("cp932", "映画のタイトル"),
        ("cp949", "영화의 제목입니다"),
        ("cp1252", "Größe"),
        ("cp1252", "Höhe in €"),
        ("utf-8", "é"),
        ("utf-16-le", "Größe"),
        ("utf-16-be", "Größe"),
    ],
)
def test_long_ascii_body_does_not_affect_detection(encoding, name):
    text = f"{name};Gewicht;Klasse\r\n" + "".join(f"{n};{n % 7};M\r\n" for n in range(500))
    assert read(text.encode(encoding))[0].names[0] == name


def test_accents_among_english_words_are_western_european():
    cities = ["München", "Köln", "Düsseldorf"]
    text = "id;city;contract\n" + "".join(f"{n};{cities[n % 3]};One year\n" for n in range(300))
    assert decode_text(text.encode("cp1252"), None).text == text


@pytest.mark.parametrize("prefix", ["1,2,a\n" * 100_000, "feature," * 40_000], ids=["row", "cell"])
@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_late_non_ascii_text_is_detected(prefix, encoding):
    text = f"{prefix}1,2,хороший фильм\n"
    assert decode_text(text.encode(encoding), None).text == text


@pytest.mark.parametrize(
    ("encoding", "code"),
    [("utf-8", "encoding_mismatch"), ("cp0", "encoding_unknown"), ("hex", "encoding_unknown")],
)
def test_wrong_encoding_is_rejected(encoding, code):
    with pytest.raises(InputError) as error:
        decode_text("Größe\n".encode("cp1252"), encoding)
    assert error.value.code == code


def test_utf8_table_imports_no_detector_and_no_workbook_reader():
    code = (
        "import sys; from knnviz.tables.io.reader import read; read('é,c\\n1,a\\n2,b'.encode());"
        "assert not {'chardet', 'psutil', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

"""Patterns for the words of a column's name."""

import re
from functools import lru_cache

from knnviz.tables.column import Column

CLASS = re.compile(
    r"\b(class(es)?|labels?|species|genre|diagnosis|variety|cultivar|survived|churn(ed)?"
    r"|klasse|classe|clase|esp[eè]ce|esp[eé]cie|sınıf|класс|метка)\b"
    r"|类别|分类|标签|類別|クラス|ラベル|클래스|레이블"
)
LABEL = re.compile(rf"{CLASS.pattern}|\b(target|outcome)\b")
LIKELY_CLASS = re.compile(
    r"^(type|category|group|kind|grade|y|类型)$|^is |是否|여부"
    r"|\b(quality|result|status|decision|response|risk|purchased?|bought|buys?|approved|accepted"
    r"|admit(ted)?|pass(ed)?|play|default|fraud|spam|attrition|exited|success|failure"
    r"|edible|disease|cancer|diabetes|stroke|death|died|survival)$"
)
LIKELY_QUANTITY = re.compile(
    r"\b(price|cost|rent|sales|charges|profit|revenue|salary|wage|yield|tip|mpg|medv|preis|prix"
    r"|precio|fiyat|цена|(house|home|market) value)\b|^(value|score|rating|quality|strength)$"
    r"|价格|[房总售]价|가격"
)
DEMOGRAPHIC = re.compile(r"^(sex|gender|male|female|age|race|ethnicity|region|marital status)$")

_ENTITY = (
    r"sample|row|serial|case|record|patient|customer|order|account|roll|student|employee|subject"
    r"|point|instance|example|observation|item|object|person|respondent|participant"
)
ID = re.compile(
    r"\b(id|uuid|guid|userid|rowid|zip|zipcode|postcode)$|^id |^unnamed \d+$|^phone$"
    rf"|^({_ENTITY}|cust|client|member|invoice|ticket|policy|contract|user|card|booking|loan"
    r"|phone|zip|postal|sl|sr|s)( code)? (number|no|nr|num|code)$|编号|序号|番号|번호|학번"
)
ID_IF_DISTINCT = re.compile(
    rf"^({_ENTITY}|index|idx|no|nr|number|rownames?|obs|key|code|rank|instant|№"
    r"|cliente|paciente|alumno|estudiante|muestra|punto|gözlem|örnek|müşteri|öğrenci|样本点?|샘플"
    r"|.?id|s ?no?|.*num|.* no|)$"
)
SERIAL = re.compile(
    r"(nr|nummer|number|code|kod|szám)$|^(n[oº]?|nr|num|n[uú]m[eé]ro|numer|c[oó]digo) (?!of )"
    r"|matr[ií]c|номер|\bкод|[号號]$"
)
ROW_NAME = re.compile(r"\b(name|title|surname)$|名称|姓名|名前|이름|название|имя")
DATE = re.compile(r"\b(date|timestamp|datetime)\b|日期")
YEAR = re.compile(r"^(year|yr|jahr|année|año|год|年份?)$")

DISTANCE = re.compile(r"dist|abstand|eucli|manhattan|diff|delta|squar|sq\b|^d\d?$|расст|距离|거리")
RANK = re.compile(r"\bran[gk]|\border\b|ранг|排名|순위")
NEAREST = re.compile(r"near|neighbo|nachbar|closest|\b(\d+|k) ?nn\b|\bk ?\d*\b|\btop\b|includ")


@lru_cache(maxsize=64)
def normalize_name(name: str) -> str:
    """Return lowercase words: `UserID` and `user_id` are both `user id`."""
    return " ".join(re.findall(r"[^\W_]+|№", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def is_match(pattern: re.Pattern[str], column: Column) -> bool:
    return pattern.search(normalize_name(column.name)) is not None


def is_label(column: Column) -> bool:
    return is_match(LABEL, column)

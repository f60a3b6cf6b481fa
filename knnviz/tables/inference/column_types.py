"""Inference of each column's schema."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.formatting import format_cell_number
from knnviz.messages import Message
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column, match_cells, sample_cells
from knnviz.tables.grid import Grid
from knnviz.tables.inference.missing_tokens import infer_missing_tokens
from knnviz.tables.inference.number_formats import NumberEvidence, infer_bare_unit
from knnviz.tables.limits import MAX_CLASSES
from knnviz.tables.numbers import (
    COMMA,
    POINT,
    is_missing_token,
    is_spreadsheet_error,
    tokenize_number,
)
from knnviz.tables.options import ColumnKind, DecimalMark
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.units import FRACTION, LARGE_COUNT, MAGNITUDES

_DATE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?|\d{4}-\d\d|\d{1,2}:\d\d(:\d\d)?( ?[AaPp][Mm])?"
    r"|\d{1,2}[-. ]+[^\d\s]{3,9}[-., ]+\d{2,4}|[^\d\s]{3,9}\.? \d{1,2},? \d{4}"
)
# A program that writes three decimals seldom ends them in 00, or writes `450` beside `1.450`.
_GROUPED_INTEGER = re.compile(r"\.\d00\b|^\D*\d{3}\D*$")


def infer_schema(
    columns: Sequence[Column], kinds: Mapping[str, str], grid: Grid, decimal: str | None
) -> tuple[tuple[Column, ...], list[Message]]:
    """Return `columns` with schemas. `kinds`, by name, and `decimal` override the inference."""
    evidences = [NumberEvidence.from_cells(column.cells) for column in columns]
    proofs = Counter(filter(None, (evidence.proven_decimal for evidence in evidences)))
    default_decimal = (
        proofs.most_common(1)[0][0] if proofs else _infer_ambiguous_decimal(evidences, grid)
    )
    typed_columns, notes, guesses = [], [], []
    for column, evidence in zip(columns, evidences, strict=True):
        # A sheet's numbers are written with a point, but its text cells are inferred as in CSV.
        is_stored = grid.sheet is not None and not _has_typed_numbers(evidence)
        inferred_mark = "point" if is_stored else evidence.proven_decimal or default_decimal
        mark = cast(DecimalMark, decimal or inferred_mark)
        is_guess = not (decimal or is_stored or evidence.proven_decimal) and (
            not proofs or grid.sheet is not None
        )
        schema = _infer_column(evidence, mark, column.schema.missing_tokens)
        schema = replace(schema, declared_categories=column.schema.declared_categories)
        if column.name in kinds:
            schema = replace(schema, kind=cast(ColumnKind, kinds[column.name]))
        if decimal and schema.is_large_integer:
            schema = replace(schema, is_large_integer=False)
        typed_columns.append(Column(column.name, column.cells, schema, column.declared_role))
        if evidence.tokens:
            notes += _describe_units(typed_columns[-1], evidence)
        if is_guess and evidence.is_ambiguous and schema.kind == "number":
            guess = Message(
                "decimal_mark_guess",
                "{text:quoted} in {name:quoted} as {value}",
                text=evidence.ambiguous_text,
                name=column.name,
                value=format_cell_number(schema.parse_number(evidence.ambiguous_text)),
            )
            guesses.append(guess)
    if guesses:
        note = Message(
            "decimal_mark_ambiguous",
            "The decimal mark is ambiguous: read {guesses:list 2}. If that is wrong, set it.",
            guesses=guesses,
        )
        notes.append(note)
    result, token_notes = infer_missing_tokens(typed_columns, grid.has_literal_cells)
    return result, [*notes, *token_notes]


def infer_column_schema(cells: Cells, default_decimal: DecimalMark) -> ColumnSchema:
    """Infer a schema for a column being typed. It is numeric unless most cells are not."""
    evidence = NumberEvidence.from_cells(cells)
    schema = _infer_column(evidence, evidence.proven_decimal or default_decimal)
    column = Column("", cells, replace(schema, kind="number"))
    is_numeric = len(column.invalid_indices) <= np.count_nonzero(~column.is_missing)
    return replace(schema, kind="number" if is_numeric else "category")


def migrate_legacy_schema(column: Column) -> Column:
    """Reproduce link formats 1 and 2, which ignored currencies and `%`, and had no `？`."""
    texts = column.cells.unique.texts
    values = np.abs(column.numbers[~np.isnan(column.numbers)])
    is_fraction = infer_bare_unit(values) == FRACTION and not any("%" in text for text in texts)
    # Of the magnitudes, only a directly attached `k` was read.
    words = [t for t in texts if (n := tokenize_number(t)) and n.suffix in MAGNITUDES]
    words = [t for t in words if column.kind == "number" and not re.search(r"\d[kKｋＫ]", t)]
    return column.with_schema(
        unit=FRACTION if is_fraction else "",
        missing_tokens=(*column.schema.missing_tokens, *words),
        literal_tokens=(*column.schema.literal_tokens, *({"？"} & set(texts))),
    )


def is_date_column(column: Column) -> bool:
    return column.kind != "number" and _are_dates(column.sample.cells)


def _are_dates(cells: Cells) -> bool:
    texts = [text for text in cells[cells.is_filled][:100].to_list() if not is_missing_token(text)]
    return sum(bool(_DATE.fullmatch(text)) for text in texts) > 0.8 * len(texts)


def _has_typed_numbers(evidence: NumberEvidence) -> bool:
    """Whether a sheet's ambiguous numbers are text, as `1,250` and `142.000` must be."""
    return evidence.is_ambiguous and bool(re.search(r",|\.\d\d0", evidence.ambiguous_text))


def _infer_ambiguous_decimal(evidences: Sequence[NumberEvidence], grid: Grid) -> DecimalMark:
    """Semicolons are used where the comma is the decimal mark and the point groups thousands."""
    ambiguous = [evidence for evidence in evidences if evidence.is_ambiguous]
    if grid.separator != "semicolon" or not ambiguous:
        return "point"
    is_comma = len(ambiguous) == 1 or any(
        "," in evidence.ambiguous_text
        or match_cells(sample_cells(evidence.cells), _GROUPED_INTEGER.search).mean() > 0.15
        for evidence in ambiguous
    )
    return "comma" if is_comma else "point"


def _infer_column(
    evidence: NumberEvidence, decimal: DecimalMark, missing_tokens: tuple[str, ...] = ()
) -> ColumnSchema:
    sample, schema = sample_cells(evidence.cells), ColumnSchema("number", decimal)
    is_plain = ~np.isnan(sample.plain_values)
    is_all_plain = is_plain.all()
    values = schema.parse_numbers(sample if is_all_plain else sample[is_plain])
    unit, kind = evidence.infer_unit(np.abs(values)), schema.kind
    if not is_all_plain:
        all_values = replace(schema, unit=unit).parse_numbers(sample)
        values = all_values[~np.isnan(all_values)]
        kind = _infer_kind(sample, sample[np.isnan(all_values)], values, missing_tokens)
    has_marks = evidence.mark_counts[POINT] or evidence.mark_counts[COMMA]
    is_large_integer = (
        not has_marks
        and np.count_nonzero(np.abs(values) >= 1000) > len(values) / 2
        and not (values % 1).any()
    )
    return ColumnSchema(kind, decimal, bool(is_large_integer), unit, missing_tokens)


def _infer_kind(
    sample: Cells, unparsed: Cells, values: FloatArray, missing_tokens: tuple[str, ...]
) -> ColumnKind:
    def is_placeholder(text: str, among_numbers: bool = True) -> bool:
        is_missing = is_missing_token(text, among_numbers) or text in missing_tokens
        return is_missing or is_spreadsheet_error(text)

    words = unparsed[~match_cells(unparsed, is_placeholder)].to_list()
    # 0, 1, 2 and `3+` are the levels of a category.
    has_open_level = len(words) > 2 and len(set(words)) == 1 and re.search(r"\d", words[0])
    is_ordinal = has_open_level and len(np.unique(values)) <= 10
    are_rare = len(words) <= max(1, len(values) / 5) or _are_remarks(words, values)
    if len(words) < len(values) and are_rare and not is_ordinal:
        return "number"
    present = sample[~match_cells(sample, lambda text: is_placeholder(text, among_numbers=False))]
    unique_count = len({text.lower() for text in present.unique.texts})
    # Single words repeat less often in a short table, but are rarely free text.
    max_share = 0.6 if any(" " in text for text in present.unique.texts) else 0.8
    has_repeats = unique_count <= max(max_share * len(present), min(len(present) - 1, 4))
    is_category = 0 < unique_count <= 2 * MAX_CLASSES and has_repeats and not _are_dates(sample)
    return "category" if is_category else "text"


def _are_remarks(words: list[str], values: FloatArray) -> bool:
    """Whether these are words such as `ask` or `<5` among measurements, not codes such as `A17`."""
    if len(words) > len(values) * 2 / 3:
        return False
    unique_count = len(np.unique(values))
    is_varied = unique_count > 10 or unique_count >= max(3, 0.7 * len(values))
    codes = {word for word in words if len(word) == 1 or re.match(r"[^<>~≈≤≥].*\d|\d", word)}
    return is_varied and len(codes) <= 1


def _describe_units(column: Column, evidence: NumberEvidence) -> list[Message]:
    units, schema = evidence.units, column.schema
    is_mixed = len(units) > 1 and 2 * units.total() > len(column.sample.cells)
    invalid = (n for text, n in evidence.tokens if np.isnan(schema.parse_number(text)))
    if is_mixed and (others := [token.suffix or token.currency for token in invalid]):
        note = Message(
            "units_incompatible",
            "{name:quoted} mixes {units:list}, which cannot be converted into one unit.",
            name=column.name,
            units=list(dict.fromkeys([*units, *filter(None, others)])),
        )
        return [note]
    for text, token in evidence.tokens if column.kind == "number" else ():
        value = schema.parse_number(text)
        if token.suffix and token.suffix != schema.unit and not np.isnan(value):
            unit = "" if schema.unit in (FRACTION, LARGE_COUNT) else schema.unit
            quantity = f"{format_cell_number(value)} {unit}".strip()
            note = Message(
                "units_converted",
                "In {name:quoted}, read {text:quoted} as {quantity}.",
                name=column.name,
                text=text,
                quantity=quantity,
            )
            return [note]
    return []
